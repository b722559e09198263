/* Opens and closes the screen, and keeps its rows and messages current. */
#include <poll.h>
#include <unistd.h>

#include "base/log.h"
#include "private.h"
#include "report/view/trust_view.h"

#define MAX_MESSAGES 100
#define POLL_MS 100

struct error *screen_check(void)
{
	return console_check();
}

static void keep_message(void *context, const char *message)
{
	struct screen *screen = context;
	size_t dropped = 0;

	if (screen->ignores_messages)
		return;
	while (dropped < screen->messages.count &&
	       strcmp(screen->messages.items[dropped], message) != 0)
		dropped++;
	if (dropped == MAX_MESSAGES)
		dropped = 0;
	if (dropped < screen->messages.count) {
		char **place = &screen->messages.items[dropped];

		free(*place);
		memmove(place, place + 1, (--screen->messages.count - dropped) * sizeof(*place));
	}
	vector_push(&screen->messages, xstrdup(message));
	screen->needs_drawing = true;
}

struct error *screen_open(const struct screen_options *options, struct screen **opened)
{
	TRY(console_open());
	struct screen *screen = xcalloc(1, sizeof(*screen));

	screen->options = *options;
	screen->sheet = (struct sheet){ .asked = options->query,
					.source = options->source,
					.max_rows = options->max_rows,
					.children = options->query->children };
	log_redirect(keep_message, screen);
	*opened = screen;
	return NULL;
}

void screen_compute(struct screen *screen)
{
	struct sheet *sheet = &screen->sheet;

	sheet->keeps_tree = screen->page == PAGE_CALLERS && profile_has_stacks(sheet->profile);
	sheet->children &= profile_has_stacks(sheet->profile);
	sheet_compute(sheet);
	size_t position = sheet_find(sheet, &screen->followed);

	if (position != NO_POSITION)
		screen->selected = position;
	screen->selected = MIN(screen->selected, MAX(sheet->rows.count, 1) - 1);
	if (screen->page != PAGE_TABLE)
		screen_write_page(screen);
	screen->needs_drawing = true;
}

void screen_show(struct screen *screen, const struct profile *profile, struct names *names,
		 const char *heading)
{
	AUTO_NAME_TRUST trust = name_trust_compute(profile, names);

	screen->sheet.profile = profile;
	screen->sheet.names = names;
	buffer_truncate(&screen->heading, 0);
	buffer_printf(&screen->heading, "%s, %.0f%% named", heading,
		      percent_of(trust.named, trust.samples));
	screen_compute(screen);
}

void screen_set_state(struct screen *screen, const char *state)
{
	screen->state = state;
	screen->needs_drawing = true;
}

void screen_set_activity(struct screen *screen, const char *activity)
{
	if (strcmp(activity, buffer_string(&screen->activity)) == 0)
		return;
	buffer_truncate(&screen->activity, 0);
	buffer_append_string(&screen->activity, activity);
	screen->needs_drawing = true;
}

enum screen_request screen_interact(struct screen *screen)
{
	for (int key; (key = console_read_key()) != CONSOLE_NO_KEY;) {
		enum screen_request request = screen_handle_key(screen, key);

		if (request != SCREEN_NOTHING)
			return request;
	}
	if (screen->needs_drawing)
		screen_draw(screen);
	return SCREEN_NOTHING;
}

void screen_destroy(struct screen *screen)
{
	console_close();
	log_redirect(NULL, NULL);
	vector_for_each (message, &screen->messages) {
		log_note("%s", *message);
		free(*message);
	}
	vector_release(&screen->messages);
	vector_release(&screen->page_lines);
	free(screen->page_text);
	buffer_release(&screen->heading);
	buffer_release(&screen->activity);
	buffer_release(&screen->followed);
	sheet_release(&screen->sheet);
	free(screen);
}

void screen_await_key_or(int fd)
{
	struct pollfd readable[] = { { STDIN_FILENO, POLLIN, 0 }, { fd, POLLIN, 0 } };

	poll(readable, ARRAY_SIZE(readable), POLL_MS);
}
