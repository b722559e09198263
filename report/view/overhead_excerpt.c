/* Raises the thresholds of a table's rows and branches until it fits. */
#include "overhead_excerpt.h"

#define LEAST_PERCENT 0.1
#define GROWTH 1.25
/* In a deep program many callers outweigh the functions that do the work, which must stay. */
#define SELF_ADVANTAGE 10
/* Where there are graphs, rows get one line in so many. */
#define LINES_PER_ROW 3

bool overhead_excerpt_has_row(const struct overhead_excerpt *excerpt,
			      const struct overhead *overhead, const struct overhead_row *row)
{
	return percent_of(row->total.period, overhead->whole.period) >= excerpt->least_total ||
	       percent_of(row->self.period, overhead->whole.period) >= excerpt->least_self;
}

static bool is_outermost(const struct overhead *overhead, const struct overhead_row *row)
{
	const struct call_node *nodes = overhead->tree.nodes.items;

	vector_for_each (node, &row->nodes) {
		const struct call_node *caller = &nodes[nodes[*node].parent];

		if ((caller->parent == NO_NODE || caller->label == OVERHEAD_CUT_LABEL) &&
		    nodes[*node].total.period >= row->total.period / 2)
			return true;
	}
	return false;
}

bool overhead_excerpt_has_graph(const struct overhead_excerpt *excerpt,
				const struct overhead *overhead, const struct overhead_row *row)
{
	return overhead->query->keep_tree &&
	       (!excerpt->omits_inner_graphs || is_outermost(overhead, row));
}

static size_t count_rows(const struct overhead_excerpt *excerpt, const struct overhead *overhead)
{
	size_t count = 0;

	vector_for_each (row, &overhead->rows)
		count += overhead_excerpt_has_row(excerpt, overhead, row);
	return count;
}

/* It counts as graph_view.c prints: a tree's fork takes two lines, and a flat path a line a frame.
 */
static size_t count_graph_lines(const graph_branch_list *branches, enum graph_style style)
{
	size_t count = branches->count > 0;

	vector_for_each (branch, branches) {
		if (style == GRAPH_TREE || style == GRAPH_FRACTAL)
			count += branch->is_only && branch->depth ? 1 : 2;
		else if (branch->ending.samples)
			count += style == GRAPH_FLAT ? branch->depth + 3 : 1;
	}
	return count;
}

static bool fits(const struct overhead_excerpt *excerpt, const struct overhead *overhead,
		 size_t max_lines)
{
	AUTO_FREE graph_branch_list branches = { 0 };
	size_t lines = 0;

	vector_for_each (row, &overhead->rows) {
		if (!overhead_excerpt_has_row(excerpt, overhead, row))
			continue;
		if (overhead_excerpt_has_graph(excerpt, overhead, row)) {
			call_graph_of_row(overhead, row, &excerpt->graph, &branches);
			lines += count_graph_lines(&branches, excerpt->graph.style);
		}
		if (++lines > max_lines)
			return false;
	}
	return true;
}

struct overhead_excerpt overhead_excerpt_choose(const struct overhead *overhead,
						const struct overhead_style *style)
{
	struct overhead_excerpt excerpt = { .graph = style->graph };
	size_t max_rows = style->max_lines / (overhead->query->keep_tree ? LINES_PER_ROW : 1);

	if (!style->max_lines)
		return excerpt;
	excerpt.least_total = excerpt.least_self = LEAST_PERCENT;
	while (count_rows(&excerpt, overhead) > max_rows) {
		excerpt.least_total *= GROWTH;
		excerpt.least_self = MAX(LEAST_PERCENT, excerpt.least_total / SELF_ADVANTAGE);
		if (!overhead->query->children)
			excerpt.least_self = excerpt.least_total;
	}
	if (fits(&excerpt, overhead, style->max_lines))
		return excerpt;
	excerpt.omits_inner_graphs =
		overhead->query->children && style->graph.order != GRAPH_FROM_CALLEE;
	while (!fits(&excerpt, overhead, style->max_lines))
		excerpt.graph.threshold = MAX(excerpt.graph.threshold * GROWTH, LEAST_PERCENT);
	return excerpt;
}

void overhead_excerpt_explain(FILE *stream, const struct overhead_excerpt *excerpt,
			      const struct overhead *overhead, const struct overhead_style *style)
{
	size_t hidden = style->max_lines ? overhead->rows.count - count_rows(excerpt, overhead) : 0;
	bool hides_branches = excerpt->graph.threshold > style->graph.threshold;

	if (!hidden && !hides_branches && !excerpt->omits_inner_graphs)
		return;
	fputs("#\n", stream);
	if (hidden)
		fprintf(stream, "# Left out: %zu row%s below %.2f%%.\n", hidden,
			hidden == 1 ? "" : "s", excerpt->least_total);
	if (hides_branches)
		fprintf(stream, "# Left out: branches below %.2f%%.\n", excerpt->graph.threshold);
	if (excerpt->omits_inner_graphs)
		fputs("# Left out: each graph that repeats a part of its callers' graph.\n",
		      stream);
	fputs("# To see all, run `perfrig report` without --max-lines, or give make "
	      "PERF_REPORT_FLAGS=--stdio.\n",
	      stream);
}
