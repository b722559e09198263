/* The single delays that were measured, before they are filtered and added up. */
#pragma once

#include "base/hash_map.h"
#include "report/query/latency.h"

/* Whose delay it was, and in what. The strings are borrowed, and equal ones share a pointer. */
struct delay_origin {
	const char *name;
	struct thread thread;
};

enum delay_state {
	DELAY_MEASURED,
	DELAY_DOUBTFUL,
	DELAY_UNFINISHED,
};

struct delay {
	uint64_t start_ns, length_ns;
	uint32_t origin, cpu;
	uint32_t cpu_mask; /* of cpu_bit: where its events may have been lost */
	enum delay_state state;
};

struct delays {
	VECTOR(struct delay) all;
	VECTOR(struct delay_origin) origins;
	struct hash_map thread_numbers, origin_numbers;
};

#define CPU_BITS 32

static inline uint32_t cpu_bit(uint32_t cpu)
{
	return cpu == EVENT_NO_ID ? UINT32_MAX : 1U << cpu % CPU_BITS;
}

uint32_t delays_origin(struct delays *delays, const char *name, const struct thread *thread);

/* Makes the rows of those that pass the query. `is_wanted` is by origin. */
void delays_add_up(const struct delays *delays, const bool *is_wanted,
		   const struct profile *profile, struct latency *latency);

void delays_release(struct delays *delays);
