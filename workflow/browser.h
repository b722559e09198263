/* A recording on the interactive screen. */
#pragma once

#include "report/query/overhead.h"
#include "symfs/symbols/source_files.h"
#include "workflow/analysis.h"

/* Returns when the user quits. */
MUST_CHECK struct error *browser_run(const struct analysis *analysis,
				     const struct overhead_query *query,
				     struct source_files *files);
