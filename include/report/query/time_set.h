/* The times that --time and --marker select, and how much of an interval lies in them. */
#pragma once

#include "base/vector.h"

struct time_range {
	uint64_t first_ns, last_ns;
	uint64_t earlier_ns; /* the length of all the ranges before it */
};

/* Its ranges are sorted, and never overlap. All zeros is an empty set. */
struct time_set {
	VECTOR(struct time_range) ranges;
};

/* Ranges must be added in the order of their starts. */
void time_set_add(struct time_set *set, uint64_t first_ns, uint64_t last_ns);
/* Leaves in `set` what is in both. */
void time_set_intersect(struct time_set *set, const struct time_set *other);

/* A range holds the moments at both of its ends. */
bool time_set_holds(const struct time_set *set, uint64_t time_ns);
uint64_t time_set_overlap(const struct time_set *set, uint64_t start_ns, uint64_t end_ns);
/* The first time from this one on at which some length of the set follows; else the set's end. */
uint64_t time_set_next(const struct time_set *set, uint64_t time_ns);

/* What is left of a wait that was clipped to a set. It may span the gaps between its ranges. */
struct wait_rest {
	uint64_t time_ns, length_ns;
};

/* Takes at most so much from the start of the rest, and gives the length taken. */
uint64_t time_set_take(const struct time_set *set, struct wait_rest *rest, uint64_t most_ns);
/* The time at which the rest ends. */
uint64_t time_set_end_of(const struct time_set *set, struct wait_rest rest);

void time_set_release(struct time_set *set);
#define AUTO_TIME_SET CLEANUP(time_set_release) struct time_set
