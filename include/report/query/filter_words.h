/* Holds the names that the user typed in filters against the names in a recording. */
#pragma once

#include "report/query/filter.h"

/*
 * A function may also be typed with its parameters, or as a summary shortens it. This adds to the
 * filter the functions that such words mean, and warns of each word that matches nothing in the
 * recording at `path`. The names must outlive the filter's use.
 */
void filter_resolve_words(struct filter *filter, const struct profile *profile, struct names *names,
			  const char *path);
