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

/* Like event_try for this thread, but sets exclude_guest if the PMU insists on it, as Apple's does.
 */
int counter_try(struct attributes *attributes, int cpu);

/*
 * Burns cycles on each CPU until its counter gives a sample, and appends those where none comes.
 * A CPU on which this cannot be tried is taken to work.
 */
void counters_find_dead(const struct abilities *can, const id_list *cpus, id_list *dead);

/* Prints the KEY=VALUE lines about counters. */
void counters_print(const struct abilities *can);
