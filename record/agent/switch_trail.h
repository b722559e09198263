/*
 * Keeps one CPU's context switches in pairs across the time that it is offline. Its events die
 * while a thread runs on it, and start again while another does. Without the two switches that
 * this adds, the first thread would seem to run for ever, and the second to have always run.
 */
#pragma once

#include "records.h"

/* All zeros is a start. */
struct switch_trail {
	struct origin running; /* Its tid is 0 if no thread is known to run. */
	bool has_left, lacks_start;
	uint64_t left_ns; /* or 0, if the time is unknown */
};

/* Call these ahead of writing the record itself. */
void switch_trail_see_switch(struct switch_trail *trail, struct records *records,
			     const struct origin *origin, bool is_out);
void switch_trail_see_sample(struct switch_trail *trail, struct records *records,
			     const struct origin *origin);

/* The CPU's events have died. */
void switch_trail_break(struct switch_trail *trail, uint64_t time_ns);
/* Call this once the CPU's last switches have been read. */
void switch_trail_end_round(struct switch_trail *trail, struct records *records);
