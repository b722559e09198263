/* `perfrig report`: a recording's table, printed or on the screen. */
#pragma once

#include "report/view/overhead_view.h"
#include "workflow/analysis.h"

struct report {
	struct analysis analysis;
	struct overhead_query query;
	struct overhead_style style;
	enum table_format format;
	enum option_switch children, pager;
	bool demands_graphs; /* A recording without them is then an error. */
	bool is_tui;
	string_list source_maps; /* for its listings */
};

MUST_CHECK struct error *report_run(struct report *report);
