/* Loads a recording, and prints the samples that pass the filters. */
#include "workflow/script.h"

#include "report/view/pager.h"
#include "report/view/trust_view.h"

static void print_samples(const struct analysis *analysis, enum table_format format,
			  const struct script_style *style)
{
	AUTO_SELECTION selection = filter_select(&analysis->filter, analysis->profile,
						 analysis->names, ALL_SOURCES, SELECT_BY_LEAF);
	AUTO_PAGER pager = pager_open(format == TABLE_TEXT);
	AUTO(table) *table = table_create(pager.stream, format);

	if (format == TABLE_TEXT) {
		script_view_text(pager.stream, analysis->profile, analysis->names, &selection,
				 style);
	} else {
		script_view_table(table, analysis->profile, analysis->names, &selection);
		table_finish(table);
	}
	fflush(pager.stream);
}

struct error *script_print_samples(struct analysis *analysis, enum table_format format,
				   const struct script_style *style)
{
	TRY(analysis_load(analysis));
	print_samples(analysis, format, style);
	trust_view_stacks(NULL, analysis->profile);
	return analysis_conclude(analysis, NULL);
}
