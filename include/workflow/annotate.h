/* `perfrig annotate`: one function's lines and instructions with their samples. */
#pragma once

#include "report/annotate/listing_view.h"
#include "report/view/table.h"
#include "workflow/analysis.h"

struct annotate {
	struct analysis analysis;
	struct listing_style style;
	const char *symbol; /* NULL for the hottest function */
	string_list source_maps;
	enum table_format format;
	enum option_switch pager;
	bool intel_syntax;
};

MUST_CHECK struct error *annotate_run(struct annotate *annotate);
void annotate_release(struct annotate *annotate);
