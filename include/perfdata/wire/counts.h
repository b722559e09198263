/* What the agent tells of counters: the counts of a run, and the events that a device offers. */
#pragma once

#include "base/vector.h"
#include "perfdata/wire/writer_fields.h"

#define COUNTS_MAX_IN_RUN 1024

enum count_kind {
	COUNT_OF_EVENT,
	/* The agent always gives these, whether or not they were asked for. */
	COUNT_OF_DURATION,
	COUNT_OF_USER_TIME,
	COUNT_OF_SYSTEM_TIME,
	COUNT_KIND_LIMIT,
};

/* FRAME_COUNTS holds one for each event of a run. The strings are borrowed. */
struct count {
	const char *name, *unit;
	const char *scale; /* a decimal number to multiply the value by, or "" */
	uint8_t kind;
	bool is_unasked;
	bool is_unknown; /* There was something to count, and it never got its turn. */
	/* The event's attribute. Two events of one `excluded_modes` may be divided by each other.
	 */
	uint8_t excluded_modes;
	uint32_t type;
	uint64_t config;
	uint64_t value;			 /* already scaled up, if the event had to take turns */
	uint64_t enabled_ns, running_ns; /* how long there was something to count, and it counted */
};

void count_put(struct field_writer out, const struct count *count);
/* Returns false at the end, or if the rest is malformed, which leaves the cursor failed. */
bool count_next(struct cursor *cursor, struct count *count);

/* What one event read on one CPU, or on all at once. */
struct cpu_count {
	bool has_event;
	uint64_t value, enabled_ns, running_ns;
	uint64_t present_ns; /* how long the recorded tasks ran on this CPU */
};

/*
 * Sets the value, the times and `is_unknown`. An event that `follows_tasks` on one CPU is enabled
 * wherever they run, and kernels lose some of that time when a child exits. So it is judged by
 * `present_ns` instead.
 */
void count_add_up(const struct cpu_count *cpus, size_t cpu_count, bool follows_tasks,
		  struct count *count);

enum offer_kind {
	OFFER_HARDWARE,
	OFFER_CACHE,
	OFFER_SOFTWARE,
	OFFER_PMU,
	OFFER_UNCORE,
	OFFER_TRACEPOINT,
	OFFER_KIND_COUNT,
};

/* FRAME_EVENT_LIST holds any number of these. */
struct offered_event {
	const char *name;
	uint8_t kind;
	const char *cpus; /* those that have it, or "" for all */
	bool can_sample;
};

void offered_event_put(struct field_writer out, const struct offered_event *event);
/* Like count_next. */
bool offered_event_next(struct cursor *cursor, struct offered_event *event);
