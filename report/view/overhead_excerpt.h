/* The part of an overhead table that fits in a number of lines. */
#pragma once

#include "report/view/overhead_view.h"

/* With limits of 0, it is the whole table. */
struct overhead_excerpt {
	double least_total, least_self; /* A row needs one of these percentages. */
	struct graph_options graph;
	/* Only the outermost callers have graphs. Any other graph would repeat a part of theirs. */
	bool omits_inner_graphs;
};

struct overhead_excerpt overhead_excerpt_choose(const struct overhead *overhead,
						const struct overhead_style *style);

bool overhead_excerpt_has_row(const struct overhead_excerpt *excerpt,
			      const struct overhead *overhead, const struct overhead_row *row);
bool overhead_excerpt_has_graph(const struct overhead_excerpt *excerpt,
				const struct overhead *overhead, const struct overhead_row *row);

/* Says what is left out, if anything is, and how to see it. */
void overhead_excerpt_explain(FILE *stream, const struct overhead_excerpt *excerpt,
			      const struct overhead *overhead, const struct overhead_style *style);
