/* `perfrig latency`, once its options are read. */
#pragma once

#include "report/view/latency_view.h"
#include "workflow/analysis.h"

MUST_CHECK struct error *latency_run(struct analysis *analysis, const struct latency_query *query,
				     enum table_format format, size_t histogram_count);
