/* The open counting events of one run. */
#pragma once

#include "count_plan.h"

struct tally {
	int fd;
	uint32_t event; /* in the plan; one past its last for those that time a task on a CPU */
	int cpu;	/* -1 for all */
	bool is_leader;
};

/* Set the first three members, and leave the rest zero. */
struct tallies {
	const struct count_plan *plan;
	const struct target *target;
	bool no_inherit;
	VECTOR(struct tally) open;
};

/* They are switched off, but those of a command start when it calls exec. */
MUST_CHECK struct error *tallies_open(struct tallies *tallies);
/* Applies EVENT_ENABLE or EVENT_DISABLE. */
void tallies_switch(const struct tallies *tallies, unsigned long request);
/* Sets the value and the times of the count of the plan's event `index`. */
MUST_CHECK struct error *tallies_read(const struct tallies *tallies, size_t index,
				      struct count *count);
void tallies_release(struct tallies *tallies);
