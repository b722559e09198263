/* What an event's periods count, and how people read an amount of it. */
#pragma once

#include "report/query/filter.h"

enum measure_kind {
	MEASURE_EVENTS,
	/* The rest are nanoseconds. */
	MEASURE_CPU_TIME,
	MEASURE_WAITING_TIME,
	MEASURE_WALL_TIME,
};

struct measure {
	enum measure_kind kind;
	const char *event;
};

struct measure measure_of_source(const struct profile *profile, uint32_t number);
/* Of a selection that holds one event's samples, or none. */
struct measure measure_of_selection(const struct profile *profile,
				    const struct selection *selection);

/*
 * The mean period of the event that a selection holds, if its samples' periods differ, as with
 * `cycles`, or it holds waits. Counting such samples gives other shares than a table's. Otherwise
 * it is 0.
 */
double measure_uneven_period(const struct profile *profile, const struct selection *selection);

struct amount_text {
	char text[40];
};

/* Three digits and a unit: "1.25 s", "-830 ms", or for events, "4.10 G". */
struct amount_text measure_format(enum measure_kind kind, double amount);
