/* Loads a recording, chooses a function, and prints its listing for each event. */
#include "workflow/annotate.h"

#include "listing_table.h"
#include "report/view/pager.h"

static void print_listing(const struct annotate *annotate, const struct annotate_scope *scope,
			  struct listing *listing)
{
	bool is_text = annotate->format == TABLE_TEXT, is_first = true;
	AUTO_PAGER pager = pager_open(is_text && annotate->pager != SWITCH_OFF);
	AUTO(table) *table = table_create(pager.stream, annotate->format);

	listing_table_columns(table);
	for (size_t i = 0; i < scope->source_count; i++) {
		listing_weigh(listing, scope, scope->sources[i]);
		if (!listing->total.samples)
			continue;
		if (is_text) {
			fputs(is_first ? "" : "\n", pager.stream);
			listing_view_text(pager.stream, listing, &annotate->style);
		} else {
			if (is_first)
				listing_view_notes(NULL, listing);
			listing_table_rows(table, listing);
		}
		is_first = false;
	}
	if (!is_text)
		table_finish(table);
}

struct error *annotate_run(struct annotate *annotate)
{
	struct analysis *analysis = &annotate->analysis;
	AUTO(source_files) *files = NULL;
	AUTO(listing) *listing = NULL;
	struct subject subject;

	TRY(source_files_create(&annotate->source_maps, &files));
	TRY(listing_check_disassembler());
	analysis->is_about_code = true;
	TRY(analysis_load(analysis));
	AUTO_FREE source_list sources = analysis_sources(analysis);
	struct annotate_scope scope = { analysis->profile, analysis->names, &analysis->filter,
					sources.items, sources.count };
	struct listing_options options = { .sources = files,
					   .intel_syntax = annotate->intel_syntax,
					   .keep_mangled = analysis->naming.keep_mangled };

	TRY(subject_choose(&scope, annotate->symbol, &subject));
	TRY(listing_create(&subject, &options, &listing));
	print_listing(annotate, &scope, listing);
	/* The listing says how far to trust its own file; the others matter only to the gate. */
	return analysis->is_strict ? analysis_conclude(analysis, NULL) : NULL;
}

void annotate_release(struct annotate *annotate)
{
	analysis_release(&annotate->analysis);
	vector_release(&annotate->source_maps);
}
