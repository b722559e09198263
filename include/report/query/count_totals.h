/* The counts of several runs: their means, their spread, and the ratios between them. */
#pragma once

#include "base/arena.h"
#include "perfdata/wire/counts.h"

struct count_total {
	struct count event; /* as the first run gave it */
	double scale;	    /* of the mean, to the event's unit */
	uint64_t runs;	    /* those in which it was counted at all */
	long double mean, squared_deviations, enabled_ns, running_ns;
};

/* All zeros has no runs. */
struct count_totals {
	VECTOR(struct count_total) events;
	uint64_t runs;
	struct arena storage;
};

/* Takes a FRAME_COUNTS. Returns false, and changes nothing, if it does not fit the earlier ones. */
bool count_totals_add_run(struct count_totals *totals, struct bytes frame);
void count_totals_release(struct count_totals *totals);

/* How much of the time it was on the hardware. */
double count_total_counted_percent(const struct count_total *total);
/* As perf's: the standard error of the mean, as a percentage of the mean. 0 for one run. */
double count_total_deviation_percent(const struct count_total *total);

struct count_ratio {
	double value;
	const char *unit; /* NULL if there is no ratio */
};

struct count_ratio count_totals_ratio(const struct count_totals *totals,
				      const struct count_total *total);
