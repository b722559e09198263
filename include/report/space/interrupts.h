/* Pairs the entries and exits of interrupts, on each CPU, and names them. */
#pragma once

#include "perfdata/read/recording.h"

struct interrupt {
	const char
		*name; /* "eth0", "local_timer", "softirq:NET_RX"; equal names share one pointer */
	uint32_t cpu;
	uint64_t start_ns, end_ns; /* Others may have interrupted it in between. */
	bool is_soft;
};

struct interrupts;

/* `info` must outlive it. Names live as long as it does. */
struct interrupts *interrupts_create(const struct recording_info *info);

/* Whether the source is the entry or the exit of some kind of interrupt, with its fields. */
bool source_tells_of_interrupts(const struct event_source *source);

/*
 * Takes any event, in time order. Returns true, with `ended`, at the exit of an interrupt whose
 * entry was seen. EVENT_LOST forgets those that were in progress on its CPU.
 */
bool interrupts_apply(struct interrupts *interrupts, const struct event *event,
		      struct interrupt *ended);

void interrupts_destroy(struct interrupts *interrupts);
DEFINE_AUTO(interrupts)
