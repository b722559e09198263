/* How fast the CPUs ran for the selected threads and times, and whether the device held them back.
 */
#pragma once

#include "report/query/filter.h"

struct cpu_speed {
	double mean_khz; /* weighed by the samples; 0 if unknown */
	/* Whole sentences, or NULL where there is nothing to warn of. */
	char *throttling, *variation;
};

/* The profile needs its timeline. */
struct cpu_speed cpu_speed_find(const struct profile *profile, const struct filter *filter);

void cpu_speed_release(struct cpu_speed *speed);
#define AUTO_CPU_SPEED CLEANUP(cpu_speed_release) struct cpu_speed
