/* Joins the screen to annotate: writes a row's listing, or why there is none. */
#include "annotate_page.h"

#include "report/annotate/listing_view.h"

static struct error *write_listing(struct source_files *files, const struct screen_function *row,
				   FILE *stream)
{
	struct annotate_scope scope = { row->profile, row->names, row->filter, &row->source, 1 };
	struct listing_options options = { .sources = files,
					   .keep_mangled =
						   names_options(row->names)->keep_mangled };
	AUTO(listing) *listing = NULL;
	struct subject subject;

	TRY(listing_check_disassembler());
	TRY(subject_holding(&scope, row->function, &subject));
	TRY(listing_create(&subject, &options, &listing));
	listing_weigh(listing, &scope, row->source);
	if (names_function(row->names, row->function)->is_inlined)
		fputs("# The row's function was inlined. This is the hottest one that holds it.\n",
		      stream);
	listing_view_text(stream, listing,
			  &(struct listing_style){ .percent_limit = 1, .show_source = true });
	return NULL;
}

void annotate_page_write(void *context, const struct screen_function *function, FILE *stream)
{
	AUTO(error) *error = write_listing(context, function, stream);

	if (error)
		fprintf(stream, "%s\n%s\n", error->message, error->advice ?: "");
}
