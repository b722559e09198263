/* What the parts of the screen share. */
#pragma once

#include "console.h"
#include "report/view/screen.h"
#include "sheet.h"

enum page {
	PAGE_TABLE,
	PAGE_CALLERS,
	PAGE_CALLEES,
	PAGE_CODE,
	PAGE_NOTES,
	PAGE_HELP,
};

static inline bool page_is_of_row(enum page page)
{
	return page == PAGE_CALLERS || page == PAGE_CALLEES || page == PAGE_CODE;
}

struct screen {
	struct screen_options options;
	struct sheet sheet;
	struct buffer heading, activity;
	const char *state;

	size_t selected, first_row, first_column;
	struct buffer followed; /* the selected row, once the user has chosen one */
	bool is_searching, needs_drawing;

	enum page page;
	char *page_text;
	string_list page_lines;
	size_t first_page_line;

	VECTOR(char *) messages;
	bool ignores_messages;
};

/* screen.c */
/* Makes the rows and the open page anew, after the profile or the query has changed. */
void screen_compute(struct screen *screen);

/* pages.c */
void screen_write_page(struct screen *screen);

/* draw.c */
size_t screen_body_height(const struct screen *screen);
void screen_draw(struct screen *screen);

/* keys.c */
enum screen_request screen_handle_key(struct screen *screen, int key);
