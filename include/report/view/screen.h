/* The interactive table on a terminal, for a live profile or a recording. */
#pragma once

#include <stdio.h>

#include "report/query/overhead.h"

/* A row's function, and the samples that the screen is zoomed into. */
struct screen_function {
	const struct profile *profile;
	struct names *names;
	const struct filter *filter;
	uint32_t source, function;
};

struct screen_options {
	const struct overhead_query *query;
	uint32_t source;
	size_t max_rows; /* 0 for all */
	bool is_live;
	const char *callers_advice; /* how to get callers, or better ones */
	/* Writes the page of a function's instructions. */
	void (*annotate)(void *context, const struct screen_function *function, FILE *stream);
	void *annotate_context;
};

enum screen_request {
	SCREEN_NOTHING,
	SCREEN_QUIT,
	SCREEN_PAUSE, /* or go on. This and saving come from a live screen only. */
	SCREEN_SAVE,
};

struct screen;

/* Says why there can be no screen. */
MUST_CHECK struct error *screen_check(void);

/*
 * Takes over the terminal and the log, whose messages are printed when the screen is destroyed.
 * The query must outlive it. Give it a profile before any keys.
 */
MUST_CHECK struct error *screen_open(const struct screen_options *options, struct screen **screen);

/* Neither may change until the next call. `heading` goes after the event's name. */
void screen_show(struct screen *screen, const struct profile *profile, struct names *names,
		 const char *heading);
/* A word that stays in the header, such as "PAUSED"; or NULL. It must outlive the screen. */
void screen_set_state(struct screen *screen, const char *state);
/* What goes on in the background, or "". It has a line of its own, above the messages. */
void screen_set_activity(struct screen *screen, const char *activity);

/* Handles the keys that wait, up to one that is for the caller, and draws what has changed. */
enum screen_request screen_interact(struct screen *screen);

/* Waits a moment for a key, or for input on `fd` unless that is -1. */
void screen_await_key_or(int fd);

void screen_destroy(struct screen *screen);
DEFINE_AUTO(screen)
