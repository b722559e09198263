/* Which samples and rows a query is about. An empty list lets everything through. */
#pragma once

#include "report/profile/names.h"
#include "report/query/time_set.h"

struct number_range {
	uint64_t first, last;
};

typedef VECTOR(struct number_range) range_list;

/* The filters as the user typed them, in perf's spelling. */
struct filter {
	string_list events, comms, dsos, symbols;
	string_list pids, tids, cpus; /* numbers, or ranges such as 0-3 */
	const char *symbol_part;      /* what a symbol must contain, or NULL */
	const char *time;	      /* "START,STOP" in seconds, "10%-20%" or "10%/2"; or NULL */
	string_list markers;	      /* Only the time inside intervals with these names. */
	double marker_min_ms;
	bool named_only;
	bool is_relative; /* Shares are of what passes the filter, not of all samples. */

	range_list pid_ranges, tid_ranges, cpu_ranges;
	range_list time_ranges;	    /* nanoseconds */
	range_list fraction_ranges; /* millionths of the recording's length */
};

/* Checks what was typed, and asks `options` for the columns that it needs. */
MUST_CHECK struct error *filter_prepare(struct filter *filter, struct profile_options *options);

/* Fails if an event or a marker that was asked for is not in the recording. */
MUST_CHECK struct error *filter_check(const struct filter *filter, const struct profile *profile);

/* The times that pass --time and --marker: all of them, without those. */
struct time_set filter_times(const struct filter *filter, const struct profile *profile);
/*
 * Shortens each wait that reaches into those times to its part in them, so that every query weighs
 * it by that. One that spans several ranges stays one sample. Call it once, before any selection.
 */
void filter_clip_waits(const struct filter *filter, struct profile *profile);

bool filter_wants_source(const struct filter *filter, const struct event_source *source);
bool filter_wants_thread(const struct filter *filter, const struct thread *thread);
bool filter_wants_cpu(const struct filter *filter, uint32_t cpu);
bool filter_wants_marker(const struct filter *filter, const struct marker *marker);
/* Whether any of its filters is about libraries or functions. */
bool filter_looks_at_code(const struct filter *filter);
bool filter_wants_function(const struct filter *filter, struct names *names, uint32_t function);

void filter_release(struct filter *filter);

#define ALL_SOURCES UINT32_MAX

struct selection {
	VECTOR(uint32_t) samples; /* in the profile's order */
	struct weight whole;	  /* what shares are shares of */
};

enum selection_scope {
	SELECT_BY_LEAF,	 /* The dso and symbol filters apply to each sample's own function. */
	SELECT_ALL_CODE, /* They are left to the caller, who applies them to callers too. */
};

struct selection filter_select(const struct filter *filter, const struct profile *profile,
			       struct names *names, uint32_t source, enum selection_scope scope);
void selection_release(struct selection *selection);
#define AUTO_SELECTION CLEANUP(selection_release) struct selection
