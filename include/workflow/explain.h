/* `perfrig why`. */
#pragma once

#include "report/view/table.h"
#include "workflow/analysis.h"

#define NO_MARKER_MIN (-1)

struct explain {
	struct analysis analysis;
	/* It chooses intervals. The analysis's own filter stays empty, as any thread may matter. */
	struct filter choice; /* Its marker_min_ms may be NO_MARKER_MIN. */
	enum table_format format;
};

MUST_CHECK struct error *explain_run(struct explain *job);
void explain_release(struct explain *job);
