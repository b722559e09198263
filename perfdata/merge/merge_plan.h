/* What a first reading of the inputs decides: one clock, one set of ids and one list of events. */
#pragma once

#include "base/arena.h"
#include "base/hash_map.h"
#include "perfdata/read/recording.h"

/* What a thread was doing when its recording started. */
enum thread_origin {
	ORIGIN_UNSEEN,
	ORIGIN_RUNNING,
	ORIGIN_WAITING,
	ORIGIN_UNBORN,
};

struct merge_thread {
	uint32_t pid, tid;
	enum thread_origin origin;
	bool has_switches;
};

struct merge_input {
	const char *path;
	struct recording *surveyed; /* read to its end, and kept for its facts */
	const struct recording_info *info;
	size_t boot;		   /* the first input from the same boot */
	uint64_t start_ns, end_ns; /* on its own clock */
	uint64_t shift_ns;	   /* from there to the common clock */
	uint32_t first_cpu;
	VECTOR(struct merge_thread) threads;
	struct hash_map thread_rows; /* by tid, from 1 */
	struct hash_map ids;	     /* every pid and tid that it mentions, to the new one */
	VECTOR(uint32_t) sources;    /* the new number of each */
};

struct merge_plan {
	VECTOR(struct merge_input) inputs;
	struct recording_info info;
	struct recording_health losses;
	uint64_t start_ns, end_ns;
	/* In every input. Otherwise a reader tells by each thread's records whether it has them. */
	bool has_switches;
	struct arena names;
};

MUST_CHECK struct error *merge_plan_make(const char *const *paths, size_t count,
					 struct merge_plan *plan);
void merge_plan_release(struct merge_plan *plan);
