/* Prints why intervals were slow: in sentences, or as rows for programs. */
#pragma once

#include "report/query/why.h"
#include "report/view/table.h"

void why_view_text(FILE *stream, const struct why *why);

/* One row for each part. What the recording lacks goes to standard error. */
void why_view_rows(FILE *stream, enum table_format format, const struct why *why,
		   struct names *names);
