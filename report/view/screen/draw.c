/* Puts the table or a page on the console, between a header and a footer. */
#include "private.h"
#include "report/view/live_view.h"

enum {
	HEADER_LINES = 3,
	FOOTER_LINES = 2,
};

size_t screen_body_height(const struct screen *screen)
{
	return MAX(console_height() - HEADER_LINES - FOOTER_LINES - !!screen->activity.size, 1);
}

static void draw_header(const struct screen *screen)
{
	const struct sheet *sheet = &screen->sheet;
	const struct recording_info *info = sheet->profile->info;
	AUTO_BUFFER line = { 0 };

	buffer_printf(&line, "%s, %.1f%% kernel", buffer_string(&screen->heading),
		      live_view_kernel_percent(sheet->profile, sheet->source));
	console_put_line(0, buffer_string(&line), 0, LINE_BOLD);
	buffer_truncate(&line, 0);
	if (screen->state)
		buffer_printf(&line, "[%s] ", screen->state);
	if (sheet->source < info->sources.count)
		buffer_printf(&line, "%s: ", info->sources.items[sheet->source].name);
	sheet_describe(sheet, &line);
	console_put_line(1, buffer_string(&line), 0, LINE_PLAIN);
}

static void draw_table(struct screen *screen)
{
	struct sheet *sheet = &screen->sheet;
	size_t height = screen_body_height(screen);
	AUTO_BUFFER line = { 0 };

	screen->first_row = MIN(screen->first_row, MAX(sheet->rows.count, height) - height);
	screen->first_row = MIN(screen->first_row, screen->selected);
	if (screen->selected >= screen->first_row + height)
		screen->first_row = screen->selected + 1 - height;
	sheet_measure(sheet, screen->first_row, height);
	sheet_put_titles(sheet, &line);
	console_put_line(HEADER_LINES - 1, buffer_string(&line), screen->first_column, LINE_BOLD);
	for (size_t i = 0; i < height && screen->first_row + i < sheet->rows.count; i++) {
		size_t position = screen->first_row + i;

		buffer_truncate(&line, 0);
		sheet_put_row(sheet, position, &line);
		console_put_line(HEADER_LINES + (int)i, buffer_string(&line), screen->first_column,
				 position == screen->selected ? LINE_INVERSE : LINE_PLAIN);
	}
}

static void draw_page(struct screen *screen)
{
	static const char *const titles[] = {
		[PAGE_CALLERS] = "Callers, as shares of the branch above",
		[PAGE_CALLEES] = "Callees, as shares of the branch above",
		[PAGE_CODE] = "Source and instructions",
		[PAGE_NOTES] = "Names and messages",
		[PAGE_HELP] = "Keys",
	};
	const string_list *text = &screen->page_lines;
	size_t height = screen_body_height(screen);

	screen->first_page_line = MIN(screen->first_page_line, MAX(text->count, height) - height);
	console_put_line(HEADER_LINES - 1, titles[screen->page], 0, LINE_BOLD);
	for (size_t i = 0; i < height && screen->first_page_line + i < text->count; i++)
		console_put_line(HEADER_LINES + (int)i, text->items[screen->first_page_line + i],
				 screen->first_column, LINE_PLAIN);
}

static void draw_footer(const struct screen *screen)
{
	int last = console_height() - 1;
	AUTO_BUFFER line = { 0 };

	if (last <= HEADER_LINES + 1)
		return;
	if (screen->activity.size && last > HEADER_LINES + 2)
		console_put_line(last - 2, buffer_string(&screen->activity), 0, LINE_BOLD);
	if (screen->messages.count)
		console_put_line(last - 1, *vector_last(&screen->messages), 0, LINE_BOLD);
	if (screen->is_searching)
		buffer_printf(&line, "Search: %s_", buffer_string(&screen->sheet.search));
	else if (page_is_of_row(screen->page))
		buffer_printf(&line, "q quit  Esc back  arrows scroll  %se callees  a annotate",
			      screen->page == PAGE_CALLERS ? "" : "Enter callers  ");
	else if (screen->page != PAGE_TABLE)
		buffer_append_string(&line, "q quit  Esc back  arrows scroll");
	else
		buffer_printf(&line,
			      "? help  q quit  Enter callers  e callees  a annotate  / search  %s",
			      screen->options.is_live ? "w save" : "s sort");
	console_put_line(last, buffer_string(&line), 0, LINE_INVERSE);
}

void screen_draw(struct screen *screen)
{
	console_clear();
	draw_header(screen);
	(screen->page == PAGE_TABLE ? draw_table : draw_page)(screen);
	draw_footer(screen);
	console_flush();
	screen->needs_drawing = false;
}
