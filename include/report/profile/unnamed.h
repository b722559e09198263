/* What code with no name is called. Every view and export takes its labels from here. */
#pragma once

#include "base/arena.h"

/* How much of that code is one function. */
enum unnamed_grouping {
	UNNAMED_BY_FUNCTION, /* where its bounds are found; it is labelled by its start */
	UNNAMED_BY_ADDRESS,
	UNNAMED_BY_LIBRARY,
	UNNAMED_UNCHOSEN, /* for a command to replace, once it knows its format */
};

/* All of a library's unnamed code, in a table that has a column for the library. */
#define UNNAMED_IN_ROW "[unnamed]"

/* "0x00000000000012f0", as perf prints it. */
NEVER_NULL char *unnamed_address_label(struct arena *storage, uint64_t offset);
/* "[libfoo.so]", from the library's short name. "[vdso]" gets no second pair of brackets. */
NEVER_NULL char *unnamed_library_label(struct arena *storage, const char *library);
