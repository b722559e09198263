/* Prunes the tree of hot paths: raises a threshold until the rows above it fit. */
#include "report/query/hot_paths.h"

#define LEAST_PERCENT 1.0
#define THRESHOLD_GROWTH 1.05
/* A row goes on into a callee that has this much of its caller's time, and of the row's first. */
#define CALLER_SHARE 0.9
#define FIRST_SHARE 0.85

struct pruner {
	const struct call_node *nodes;
	double least_period;
	path_row_list pending; /* the next row comes last */
};

static bool is_heavy(const struct pruner *pruner, uint32_t node)
{
	return (double)pruner->nodes[node].total.period >= pruner->least_period;
}

/* Keeps the rows from `start` on in rising order of weight. */
static void queue_row(struct pruner *pruner, size_t start, uint32_t node, uint32_t depth)
{
	struct path_row row = { node, node, depth, false };
	size_t at = pruner->pending.count;

	vector_push(&pruner->pending, row);
	struct path_row *rows = pruner->pending.items;

	for (; at > start &&
	       pruner->nodes[rows[at - 1].first].total.period >= pruner->nodes[node].total.period;
	     at--)
		rows[at] = rows[at - 1];
	rows[at] = row;
}

/* Returns how many there are. */
static size_t queue_callees(struct pruner *pruner, uint32_t node, uint32_t depth)
{
	size_t start = pruner->pending.count;

	for (node = pruner->nodes[node].first_child; node != NO_NODE;
	     node = pruner->nodes[node].next_sibling)
		if (is_heavy(pruner, node))
			queue_row(pruner, start, node, depth);
	if (pruner->pending.count > start)
		pruner->pending.items[start].is_last = true;
	return pruner->pending.count - start;
}

static bool continues(const struct pruner *pruner, const struct path_row *row, uint32_t callee)
{
	double period = (double)pruner->nodes[callee].total.period;

	return period >= CALLER_SHARE * (double)pruner->nodes[row->last].total.period &&
	       period >= FIRST_SHARE * (double)pruner->nodes[row->first].total.period;
}

/* `roots` are the processes that may be shown. One that has all the time needs no row. */
static void list_rows(struct pruner *pruner, const label_list *roots, path_row_list *rows)
{
	rows->count = 0;
	if (roots->count == 1)
		queue_callees(pruner, roots->items[0], 0);
	else
		vector_for_each (root, roots)
			if (is_heavy(pruner, *root))
				queue_row(pruner, 0, *root, 0);
	while (pruner->pending.count) {
		struct path_row row = pruner->pending.items[--pruner->pending.count];

		while (queue_callees(pruner, row.last, row.depth + 1) == 1 &&
		       continues(pruner, &row, vector_last(&pruner->pending)->first))
			row.last = pruner->pending.items[--pruner->pending.count].first;
		vector_push(rows, row);
	}
}

path_row_list hot_paths_prune(const struct hot_paths *paths, uint64_t whole_period, size_t max_rows)
{
	struct pruner pruner = { .nodes = paths->tree.nodes.items,
				 .least_period =
					 MAX((double)whole_period * LEAST_PERCENT / 100, 1) };
	AUTO_FREE label_list roots = { 0 };
	path_row_list rows = { 0 };

	for (uint32_t node = 0; node < paths->tree.nodes.count; node++)
		if (pruner.nodes[node].parent == NO_NODE && is_heavy(&pruner, node))
			vector_push(&roots, node);
	do {
		list_rows(&pruner, &roots, &rows);
		pruner.least_period *= THRESHOLD_GROWTH;
	} while (rows.count > max_rows);
	vector_release(&pruner.pending);
	return rows;
}

void hot_paths_release(struct hot_paths *paths)
{
	call_tree_release(&paths->tree);
	vector_release(&paths->marks);
	vector_release(&paths->steps);
}
