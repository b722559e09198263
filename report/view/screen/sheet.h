/* The table that the screen shows: a query, as the keys have changed it, and its rows. */
#pragma once

#include <stdio.h>

#include "report/query/overhead.h"

#define NO_POSITION SIZE_MAX

enum zoom_kind {
	ZOOM_PROCESS,
	ZOOM_THREAD,
	ZOOM_LIBRARY,
};

struct zoom {
	enum zoom_kind kind;
	struct number_range id;
	char *name;
};

struct sheet {
	const struct overhead_query *asked; /* on the command line */
	const struct profile *profile;
	struct names *names;
	size_t max_rows; /* 0 for all */

	/* After changing one of these, compute again. */
	uint32_t source;
	size_t grouping;
	size_t sorted_column; /* from 1; 0 sorts by share */
	bool children, keeps_tree;
	struct buffer search;
	VECTOR(struct zoom) zooms;

	struct filter filter; /* It borrows its lists. */
	struct overhead_query query;
	struct overhead overhead;
	VECTOR(const struct overhead_row *) rows;
	size_t widths[SORT_KEY_COUNT];
};

void sheet_compute(struct sheet *sheet);
void sheet_next_grouping(struct sheet *sheet);
void sheet_next_source(struct sheet *sheet);

/* A row may hold several processes, threads or libraries: this takes the heaviest. */
void sheet_zoom_in(struct sheet *sheet, size_t position, enum zoom_kind kind);
void sheet_zoom_out(struct sheet *sheet);
void sheet_describe(const struct sheet *sheet, struct buffer *text);

/* A row's identity finds it again in a later table, even of another profile. */
void sheet_identify(const struct sheet *sheet, size_t position, struct buffer *identity);
size_t sheet_find(const struct sheet *sheet, const struct buffer *identity);

/* Fits the columns to the rows that will be shown. */
void sheet_measure(struct sheet *sheet, size_t first, size_t count);
void sheet_put_titles(const struct sheet *sheet, struct buffer *line);
void sheet_put_row(const struct sheet *sheet, size_t position, struct buffer *line);
/* The tree must be kept. */
void sheet_print_callers(const struct sheet *sheet, size_t position, FILE *stream);
void sheet_print_callees(const struct sheet *sheet, size_t position, FILE *stream);

void sheet_release(struct sheet *sheet);
