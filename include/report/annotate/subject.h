/* Chooses the code to annotate, or says why there is none. */
#pragma once

#include "report/query/filter.h"
#include "symfs/symbols/image_code.h"

#define SUBJECT_MAX_SIZE ((uint64_t)4 << 20)

/* The samples to choose from. */
struct annotate_scope {
	const struct profile *profile;
	struct names *names;
	const struct filter *filter;
	const uint32_t *sources; /* The first one with a match decides. */
	size_t source_count;
};

/* A function or, where none is known, the stretch of code that has samples. */
struct subject {
	struct image *image;
	const char *name; /* It lives as long as the names. */
	uint64_t image_vaddr, size;
	bool is_function, has_symbol;
	enum code_kind inferred_kind; /* what the search for its bounds took ARM code for */
	bool has_inferred_bounds;
};

/*
 * `wanted` is a name as reports or the linker spell it, or an address as 0x…. NULL is the hottest
 * function whose code is at hand. A choice that may surprise is noted on standard error.
 */
MUST_CHECK struct error *subject_choose(const struct annotate_scope *scope, const char *wanted,
					struct subject *subject);

/* One of the names' functions. For an inlined one, it is the hottest function that holds it. */
MUST_CHECK struct error *subject_holding(const struct annotate_scope *scope, uint32_t function,
					 struct subject *subject);

/* Whether a frame lies in the subject, and where. */
bool subject_holds(const struct subject *subject, const struct frame *frame, uint64_t *image_vaddr);
