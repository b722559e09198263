/* The quirks of hardware counters, which open on many boards where they do not work. */
#pragma once

#include "abilities.h"
#include "perfdata/wire/request.h"

#define DEAD_COUNTERS_ADVICE                                                                       \
	"Check the interrupts of the device tree's pmu node, and that the firmware leaves the PMU to Linux."

static inline bool event_uses_counter(const struct attributes *attributes)
{
	return attributes->type != TYPE_SOFTWARE && attributes->type != TYPE_TRACEPOINT;
}

static inline bool event_is_clock(const struct attributes *attributes)
{
	return attributes->type == TYPE_SOFTWARE && attributes->config <= SOFTWARE_TASK_CLOCK;
}

/* With the kernel left out, these would open, and always count 0. */
static inline bool event_happens_in_kernel(const struct attributes *attributes)
{
	return attributes->type == TYPE_SOFTWARE && (attributes->config == SOFTWARE_SWITCHES ||
						     attributes->config == SOFTWARE_MIGRATIONS);
}

/* Like event_try for this thread, but sets exclude_guest if the PMU insists on it, as Apple's does.
 */
int counter_try(struct attributes *attributes, int cpu);

/* For an event that opens alone, but not in its group. */
NEVER_NULL struct error *counters_explain_group(const char *member);

/*
 * Burns cycles on each CPU until its counter gives a sample, and appends those where none comes.
 * A CPU on which this cannot be tried is taken to work.
 */
void counters_find_dead(const struct abilities *can, const id_list *cpus, id_list *dead);

/* Prints the KEY=VALUE lines about counters. */
void counters_print(const struct abilities *can);
