/* Overhead tables: perf's text, or rows for programs. */
#pragma once

#include "report/query/call_graph.h"
#include "report/view/table.h"

struct overhead_style {
	struct graph_options graph;
	bool show_samples, show_period;
	bool colour;
	bool is_bare;	    /* no comment lines */
	bool omits_totals;  /* They mean nothing once weights fade. */
	uint64_t max_rows;  /* 0 for all */
	uint64_t max_lines; /* of rows and graphs; the smallest are left out. 0 for all */
};

void overhead_view_text(FILE *stream, const struct overhead *overhead,
			const struct overhead_style *style);

const char *overhead_view_title(const struct sort_order *order, enum sort_key key);
/* Appends a cell as the text shows it, and returns its width. */
size_t overhead_view_cell(struct buffer *line, const struct overhead *overhead,
			  const struct overhead_row *row, enum sort_key key);

/* The columns once, and then the rows of each event. */
void overhead_view_columns(struct table *table, const struct overhead_query *query);
void overhead_view_rows(struct table *table, const struct overhead *overhead);
