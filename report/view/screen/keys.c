/* What each key does. */
#include "private.h"

enum {
	SIDEWAYS_STEP = 16,
	MAX_SEARCH_SIZE = 200,
};

static size_t stepped_back(size_t position, size_t step)
{
	return position - MIN(position, step);
}

/* Returns false for a key that moves nothing. */
static bool move_by_key(struct screen *screen, int key)
{
	bool is_table = screen->page == PAGE_TABLE;
	size_t *place = is_table ? &screen->selected : &screen->first_page_line;
	size_t last =
		stepped_back(is_table ? screen->sheet.rows.count : screen->page_lines.count, 1);

	if (key == CONSOLE_UP || key == 'k' || key == CONSOLE_PAGE_UP)
		*place = stepped_back(*place,
				      key == CONSOLE_PAGE_UP ? screen_body_height(screen) : 1);
	else if (key == CONSOLE_DOWN || key == 'j' || key == CONSOLE_PAGE_DOWN)
		*place = MIN(*place + (key == CONSOLE_PAGE_DOWN ? screen_body_height(screen) : 1),
			     last);
	else if (key == CONSOLE_HOME || key == CONSOLE_END)
		*place = key == CONSOLE_HOME ? 0 : last;
	else if (key == CONSOLE_LEFT)
		screen->first_column = stepped_back(screen->first_column, SIDEWAYS_STEP);
	else if (key == CONSOLE_RIGHT)
		screen->first_column += SIDEWAYS_STEP;
	else
		return false;
	/* The top of the table stays in view, whichever row gets there. */
	if (is_table)
		sheet_identify(&screen->sheet, screen->selected ?: NO_POSITION, &screen->followed);
	return true;
}

static void start_from_top(struct screen *screen)
{
	screen->selected = screen->first_column = 0;
	buffer_truncate(&screen->followed, 0);
	screen_compute(screen);
}

static void open_page(struct screen *screen, enum page page)
{
	bool takes_row = page_is_of_row(page) && !page_is_of_row(screen->page);

	if (takes_row && !screen->sheet.rows.count)
		return;
	if (takes_row || (page == PAGE_TABLE && !screen->selected))
		sheet_identify(&screen->sheet, takes_row ? screen->selected : NO_POSITION,
			       &screen->followed);
	screen->page = page;
	screen->first_page_line = screen->first_column = 0;
	screen_compute(screen);
}

static void edit_search(struct screen *screen, int key)
{
	struct buffer *search = &screen->sheet.search;
	size_t size = search->size;

	if (key == CONSOLE_BACKSPACE) {
		/* UTF-8 continues a character with bytes of the form 10xxxxxx. */
		while (size && (search->data[--size] & 0xc0) == 0x80)
			continue;
		buffer_truncate(search, size);
	} else if (key == CONSOLE_ESCAPE) {
		buffer_truncate(search, 0);
	} else if (key >= ' ' && key <= UINT8_MAX && size < MAX_SEARCH_SIZE) {
		buffer_printf(search, "%c", key);
	}
	screen->is_searching = key != CONSOLE_ENTER && key != CONSOLE_ESCAPE;
	start_from_top(screen);
}

static void change_table(struct screen *screen, int key)
{
	static const char zoom_letters[] = {
		[ZOOM_PROCESS] = 'p', [ZOOM_THREAD] = 't', [ZOOM_LIBRARY] = 'l'
	};
	const char *zoom =
		key <= UINT8_MAX ? memchr(zoom_letters, key, sizeof(zoom_letters)) : NULL;
	bool goes_back = key == CONSOLE_ESCAPE || key == CONSOLE_BACKSPACE;
	struct sheet *sheet = &screen->sheet;

	if (zoom) {
		sheet_zoom_in(sheet, screen->selected, zoom - zoom_letters);
		buffer_truncate(&sheet->search, 0);
	} else if (key == '/' || (goes_back && sheet->search.size)) {
		buffer_truncate(&sheet->search, 0);
		screen->is_searching = key == '/';
	} else if (goes_back) {
		sheet_zoom_out(sheet);
	} else if (key == 's') {
		sheet_next_grouping(sheet);
	} else if (key == 'o') {
		sheet->sorted_column = (sheet->sorted_column + 1) % (sheet->query.order.count + 1);
	} else if (key == 'c' && profile_has_stacks(sheet->profile)) {
		sheet->children = !sheet->children;
	} else if (key == '\t') {
		sheet_next_source(sheet);
	} else {
		return;
	}
	start_from_top(screen);
}

enum screen_request screen_handle_key(struct screen *screen, int key)
{
	screen->needs_drawing = true;
	if (key == CONSOLE_INTERRUPT || (key == 'q' && !screen->is_searching))
		return SCREEN_QUIT;
	if (key == CONSOLE_OTHER)
		screen_compute(screen);
	else if (screen->is_searching)
		edit_search(screen, key);
	else if (screen->options.is_live && (key == ' ' || key == 'w'))
		return key == ' ' ? SCREEN_PAUSE : SCREEN_SAVE;
	else if (move_by_key(screen, key))
		return SCREEN_NOTHING;
	else if (key == '?' || key == 'h' || key == 'i')
		open_page(screen, key == 'i' ? PAGE_NOTES : PAGE_HELP);
	else if (key == 'e' || key == 'a')
		open_page(screen, key == 'e' ? PAGE_CALLEES : PAGE_CODE);
	else if (key == CONSOLE_ENTER &&
		 (screen->page == PAGE_TABLE || screen->page == PAGE_CALLEES ||
		  screen->page == PAGE_CODE))
		open_page(screen, PAGE_CALLERS);
	else if (screen->page == PAGE_TABLE)
		change_table(screen, key);
	else if (key == CONSOLE_ESCAPE || key == CONSOLE_BACKSPACE || key == CONSOLE_ENTER)
		open_page(screen, PAGE_TABLE);
	return SCREEN_NOTHING;
}
