/*
 * Charges each sample to the innermost function of the user's on its stack:
 *
 *     _start > __libc_start_main > main > save > fclose > write > ksys_write > ext4_write
 *              left out            path   charged  call       cause: [syscall write]
 */
#pragma once

#include "base/string_table.h"
#include "report/query/summary.h"

#define NO_STEP UINT32_MAX

/* The samples that agree in all but their weight. */
struct charge {
	uint32_t group;
	uint32_t function;    /* a step; the sample's own function if none is the user's */
	uint32_t location;    /* in that function */
	uint32_t call, cause; /* steps, or NO_STEP */
	bool is_users;
	struct weight weight;
};

/* A function that holds sampled instructions, as a symbol table has it. */
struct holder {
	const char *name; /* the short one; NULL for a function with no samples */
	uint64_t period;
	bool is_users;
};

struct attribution {
	VECTOR(struct holder) holders; /* by function */
	VECTOR(struct charge) charges;
	struct hot_paths paths; /* Its steps are those of the charges too. */
};

/* `groups` has each thread's place among the summary's threads. Names go to its strings. */
struct attribution attribution_compute(struct summary *summary, struct names *names,
				       const struct selection *selection, const uint32_t *groups);
void attribution_release(struct attribution *attribution);
#define AUTO_ATTRIBUTION CLEANUP(attribution_release) struct attribution
