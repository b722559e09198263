/* How much of the device's memory a recording may take, and how the rings share it. */
#pragma once

#include "base/common.h"

struct memory_state {
	uint64_t total;
	/* What the kernel could still give to a ring, which cannot be moved or swapped out. */
	uint64_t spare;
};

/* Both are UINT64_MAX where /proc/meminfo cannot be read. */
struct memory_state memory_state_read(void);

/*
 * Asks the kernel to kill the agent, and nobody else, when memory runs out. Call this once the
 * command has been forked, since children inherit it.
 */
void memory_offer_agent_first(void);

/* The most that may wait for a slow link: in the agent's queue, and again in the pipe behind it. */
size_t memory_budget_for_link(struct memory_state memory);

/* The bytes of one CPU's rings. Each is a power of two, or 0 for a ring that is not needed. */
struct ring_sizes {
	size_t samples, tasks, switches, wakeups;
	size_t traces; /* of each ring for the sets of `--trace` */
	size_t trace_ring_count;
	size_t fewest_for_samples;
};

struct ring_needs {
	size_t cpu_count;
	uint64_t asked_size; /* from -m, or 0 */
	uint64_t stack_copy_size, frequency;
	size_t trace_ring_count;
	bool has_switches, has_wakers;
};

/* The sizes for a device that has memory to spare. */
struct ring_sizes ring_sizes_wanted(const struct ring_needs *needs, struct memory_state memory);
/* Shrinks them until they fit in what is spare, or can shrink no more. */
void ring_sizes_fit(struct ring_sizes *sizes, const struct ring_needs *needs,
		    struct memory_state memory);
/* One step down. Returns false if they are as small as they can be. */
bool ring_sizes_shrink(struct ring_sizes *sizes);
