/* Writes the text of the pages that cover the table. */
#include "private.h"
#include "report/view/trust_view.h"

static const char help_text[] = "Up Down PgUp PgDn Home End   move; also k and j\n"
				"Left Right   scroll sideways\n"
				"Enter        callers of the selected row\n"
				"e            its callees\n"
				"a            its source and instructions, with their samples\n"
				"p t l        zoom into its process, thread or library\n"
				"/            search; Enter keeps the rows that match\n"
				"Esc          go back: leave a page, drop the search, zoom out\n"
				"s            a row for each function, library, process or thread\n"
				"o            order by the next column\n"
				"c            add callees' time to their callers, or not\n"
				"Tab          next event\n"
				"i            messages, and why names are missing\n"
				"Space        pause or go on (top only)\n"
				"w            write the recent samples to a recording (top only)\n"
				"q Ctrl-C     quit\n";

static void print_calls(struct screen *screen, FILE *stream)
{
	size_t position = sheet_find(&screen->sheet, &screen->followed);

	if (*screen->options.callers_advice)
		fprintf(stream, "%s\n", screen->options.callers_advice);
	if (!profile_has_stacks(screen->sheet.profile))
		return;
	if (position == NO_POSITION) {
		fputs("This row has no recent samples.\n", stream);
	} else {
		AUTO_BUFFER row = { 0 };
		AUTO_STACK_TRUST trust = stack_trust_compute(screen->sheet.profile);

		sheet_put_row(&screen->sheet, position, &row);
		fprintf(stream, "%s\n", buffer_string(&row));
		if (screen->page == PAGE_CALLERS)
			sheet_print_callers(&screen->sheet, position, stream);
		else
			sheet_print_callees(&screen->sheet, position, stream);
		fprintf(stream,
			"Of all stacks, %.0f%% are complete, %.0f%% guessed and %.0f%% cut.\n",
			percent_of(trust.complete, trust.samples),
			percent_of(trust.guessed, trust.samples),
			percent_of(trust.cut, trust.samples));
	}
}

static void print_code(struct screen *screen, FILE *stream)
{
	const struct sheet *sheet = &screen->sheet;
	size_t position = sheet_find(sheet, &screen->followed);

	if (!sort_order_has(&sheet->query.order, SORT_SYMBOL) &&
	    !sort_order_has(&sheet->query.order, SORT_SRCLINE)) {
		fputs("This row is no function. Go back, and press s until the rows are.\n",
		      stream);
	} else if (position == NO_POSITION) {
		fputs("This row has no recent samples.\n", stream);
	} else {
		struct screen_function function = {
			sheet->profile, sheet->names, &sheet->filter, sheet->source,
			names_location(sheet->names, sheet->rows.items[position]->location)
				->function
		};

		screen->options.annotate(screen->options.annotate_context, &function, stream);
	}
}

static void print_notes(struct screen *screen, FILE *stream)
{
	AUTO_NAME_TRUST trust = name_trust_compute(screen->sheet.profile, screen->sheet.names);

	/* The summaries repeat themselves as warnings. */
	screen->ignores_messages = true;
	trust_view_names(stream, &trust);
	trust_view_stacks(stream, screen->sheet.profile);
	screen->ignores_messages = false;
	vector_for_each (message, &screen->messages)
		fprintf(stream, "%s\n", *message);
}

static void wrap_lines(char *text, size_t width)
{
	for (char *line = text, *space = NULL; *text; text++) {
		if (*text == '\n')
			line = text + 1;
		else if (*text == ' ')
			space = text;
		if ((size_t)(text + 1 - line) > width && space && space > line) {
			*space = '\n';
			line = space + 1;
		}
	}
}

void screen_write_page(struct screen *screen)
{
	size_t size;

	free(TAKE(screen->page_text));
	screen->page_lines.count = 0;
	FILE *stream = open_memstream(&screen->page_text, &size);
	if (!stream)
		return;
	if (screen->page == PAGE_CALLERS || screen->page == PAGE_CALLEES)
		print_calls(screen, stream);
	else if (screen->page == PAGE_CODE)
		print_code(screen, stream);
	else if (screen->page == PAGE_NOTES)
		print_notes(screen, stream);
	else
		fputs(help_text, stream);
	if (fclose(stream) != 0)
		return;
	if (screen->page == PAGE_NOTES)
		wrap_lines(screen->page_text, console_width());
	for (char *rest = screen->page_text; rest && *rest;)
		vector_push(&screen->page_lines, strsep(&rest, "\n"));
}
