#pragma once

#include "options.h"
#include "report/view/overhead_view.h"

/* `more` adds to the help's list of keys. */
#define SORT_OPTION(words, more)                                                                   \
	OPTION(COMMAS, 's', "sort", words, "KEY,...",                                              \
	       "comm, pid, tid, cpu, dso, symbol, srcline" more " (comm,dso,symbol)")

/* Reads --sort. As in perf, `sample` and `period` add those columns. */
MUST_CHECK struct error *sort_option_parse(const string_list *words, struct sort_order *order,
					   struct overhead_style *style);
