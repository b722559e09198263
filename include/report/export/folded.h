/*
 * Folded stacks, the input of flame graph tools: `comm;outermost;…;leaf COUNT`. The count is of
 * samples, or is the sum of their periods where those are uneven.
 */
#pragma once

#include <stdio.h>

#include "report/query/filter.h"

void folded_export(FILE *stream, const struct profile *profile, struct names *names,
		   const struct selection *selection);
