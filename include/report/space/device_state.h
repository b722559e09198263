/* The device's frequencies and temperatures and the target's memory, over a recording's time. */
#pragma once

#include "base/hash_map.h"
#include "base/string_table.h"
#include "perfdata/event.h"

struct reading {
	uint64_t time_ns;
	int64_t value, limit; /* as in gauge_event */
};

/* The readings of one CPU, zone or process. There is at least one. */
struct gauge {
	enum gauge_kind kind;
	uint32_t pid, cpu;
	const char *name;
	VECTOR(struct reading) readings; /* by time */
	int64_t least, most, highest_limit;
};

/* The samples that one thread had on one CPU, in a step of time much shorter than a reading's. */
struct work {
	uint64_t time_ns; /* of the first */
	uint32_t thread, cpu;
	uint64_t samples;
};

/* All zeros is an empty one. */
struct device_state {
	VECTOR(struct gauge) gauges; /* by kind, once it is finished */
	VECTOR(struct work) work;    /* only where there are frequencies to weigh */
	bool has_frequencies;
	struct hash_map gauge_numbers, work_numbers;
	struct string_table names;
};

void device_state_add_reading(struct device_state *state, const struct event *event);
void device_state_add_sample(struct device_state *state, const struct event *event,
			     uint32_t thread);
void device_state_finish(struct device_state *state);

/* The last reading up to a time, or else the first. */
const struct reading *gauge_reading_at(const struct gauge *gauge, uint64_t time_ns);
/* As "CPU 2 frequency". The caller frees it. */
NEVER_NULL char *gauge_title(const struct gauge *gauge);

struct gauge_text {
	char text[32];
};

/* As "1.80 GHz", "84.5 C" or "12.3 MB". */
struct gauge_text gauge_format(enum gauge_kind kind, double value);

void device_state_release(struct device_state *state);
