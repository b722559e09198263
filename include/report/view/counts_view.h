/* What `perfrig stat` prints. */
#pragma once

#include "report/query/count_totals.h"
#include "report/view/table.h"

/* `subject` says in text what was counted. */
void counts_view_print(FILE *stream, enum table_format format, const struct count_totals *totals,
		       const char *subject);
