/* Expands one row's call graph, along the branches that pass the threshold. */
#include "report/query/call_graph.h"

#include "base/hash_map.h"
#include "base/text.h"

static bool choose_word(const char *word, const char *const *choices, void *choice)
{
	for (unsigned int i = 0; choices[i]; i++) {
		if (*choices[i] && strcmp(word, choices[i]) == 0) {
			*(unsigned int *)choice = i;
			return true;
		}
	}
	return false;
}

struct error *graph_options_parse(const char *text, struct graph_options *options)
{
	static const char *const styles[] = { "graph", "fractal", "flat", "folded", "none", NULL };
	static const char *const orders[] = { "", "caller", "callee", NULL };
	static const char *const values[] = { "percent", "period", "count", NULL };
	static const char *const keys[] = { "function", "address", "srcline", NULL };
	AUTO_FREE char *copy = xstrdup(text);
	bool has_threshold = false;
	unsigned int key;

	for (char *rest = copy, *word; (word = strsep(&rest, ","));) {
		if (!*word || choose_word(word, styles, &options->style) ||
		    choose_word(word, orders, &options->order) ||
		    choose_word(word, values, &options->value))
			continue;
		if (choose_word(word, keys, &key))
			options->by_line = key != 0;
		else if (!has_threshold && text_to_double(word, &options->threshold))
			has_threshold = true;
		else if (!has_threshold || !text_to_u64(word, 10, &options->print_limit))
			return error_advise(
				error_usage("-g does not support '%s'", word),
				"It takes graph|fractal|flat|folded|none, a threshold, a print limit, caller|callee,\n"
				"function|srcline and percent|period|count, as in `-g graph,0.5,caller`.");
	}
	return NULL;
}

/* Samples that have come along one path of the graph, and stand at one node of the tree. */
struct visit {
	uint32_t node;
	struct weight weight;
};

/* A branch that is still to be listed, and its visits in the builder's pool. */
struct pending_branch {
	struct graph_branch branch;
	size_t first_visit, visit_count;
	size_t pool_size; /* What lies beyond belongs to branches that are done by its turn. */
};

struct builder {
	const struct call_tree *tree;
	const struct graph_options *options;
	uint64_t whole_period;
	bool goes_up;
	/* Going down to a row's own samples: each node above them, with their weight below it. */
	struct hash_map kept_nodes;
	VECTOR(struct weight) kept_weights;
	VECTOR(struct visit) pool, next;
	VECTOR(struct pending_branch) pending, forks;
};

static void keep_path(struct builder *builder, uint32_t node, struct weight weight)
{
	for (; node != NO_NODE; node = builder->tree->nodes.items[node].parent) {
		struct hash_entry *entry = hash_map_get(&builder->kept_nodes, node, 0);

		if (!entry->number) {
			vector_push(&builder->kept_weights, (struct weight){ 0 });
			entry->number = builder->kept_weights.count;
		}
		weight_add(&builder->kept_weights.items[entry->number - 1], weight);
	}
}

static void step_from(struct builder *builder, struct visit visit)
{
	const struct call_node *nodes = builder->tree->nodes.items;

	if (builder->goes_up) {
		visit.node = nodes[visit.node].parent;
		if (nodes[visit.node].parent != NO_NODE)
			vector_push(&builder->next, visit);
		return;
	}
	for (uint32_t child = nodes[visit.node].first_child; child != NO_NODE;
	     child = nodes[child].next_sibling) {
		struct weight weight = nodes[child].total;

		if (builder->kept_weights.count) {
			const struct hash_entry *kept =
				hash_map_find(&builder->kept_nodes, child, 0);

			if (!kept)
				continue;
			weight = builder->kept_weights.items[kept->number - 1];
		}
		vector_push(&builder->next, (struct visit){ child, weight });
	}
}

static int compare_forks(const void *left, const void *right)
{
	const struct graph_branch *a = left, *b = right;

	return a->weight.period != b->weight.period ? COMPARE(b->weight.period, a->weight.period)
						    : COMPARE(a->label, b->label);
}

static bool is_heavy(const struct builder *builder, const struct graph_branch *branch)
{
	bool is_relative = builder->options->style == GRAPH_FRACTAL;

	return percent_of(branch->weight.period,
			  is_relative ? branch->parent_period : builder->whole_period) >=
	       builder->options->threshold;
}

/* Sorts the visits in `next` into one fork for each label, and gives those that are shown. */
static void find_forks(struct builder *builder, struct graph_branch *parent, uint32_t depth)
{
	const struct call_node *nodes = builder->tree->nodes.items;
	AUTO_HASH_MAP by_label = { 0 };
	size_t shown = 0;

	builder->forks.count = 0;
	parent->ending = parent->weight;
	vector_for_each (visit, &builder->next) {
		uint32_t label = nodes[visit->node].label;
		struct hash_entry *entry = hash_map_get(&by_label, label, 0);

		if (!entry->number) {
			struct graph_branch branch = { .label = label,
						       .depth = depth,
						       .parent_period = parent->weight.period };

			vector_push(&builder->forks, (struct pending_branch){ .branch = branch });
			entry->number = builder->forks.count;
		}
		weight_add(&builder->forks.items[entry->number - 1].branch.weight, visit->weight);
		builder->forks.items[entry->number - 1].visit_count++;
		parent->ending.samples -= visit->weight.samples;
		parent->ending.period -= visit->weight.period;
	}
	vector_for_each (fork, &builder->forks) {
		struct hash_entry *entry = hash_map_get(&by_label, fork->branch.label, 0);

		entry->number = UINT64_MAX;
		if (!is_heavy(builder, &fork->branch))
			continue;
		entry->number = fork->first_visit = builder->pool.count;
		vector_extend_to(&builder->pool, builder->pool.count + fork->visit_count);
		builder->forks.items[shown++] = *fork;
	}
	builder->forks.count = shown;
	vector_for_each (visit, &builder->next) {
		struct hash_entry *entry = hash_map_get(&by_label, nodes[visit->node].label, 0);

		if (entry->number != UINT64_MAX)
			builder->pool.items[entry->number++] = *visit;
	}
	builder->next.count = 0;
}

static void queue_forks(struct builder *builder, struct graph_branch *parent, uint32_t depth)
{
	find_forks(builder, parent, depth);
	vector_sort(&builder->forks, compare_forks);
	size_t count = builder->forks.count;
	if (builder->options->print_limit)
		count = MIN(count, builder->options->print_limit);
	for (size_t i = count; i--;) {
		struct pending_branch *fork = &builder->forks.items[i];

		fork->branch.is_only = fork->branch.weight.samples == parent->weight.samples;
		fork->branch.is_last = i == count - 1;
		fork->pool_size = builder->pool.count;
		vector_push(&builder->pending, *fork);
	}
}

static void start_at_row(struct builder *builder, const struct overhead_row *row, bool children)
{
	vector_for_each (node, &row->nodes) {
		struct weight weight = children ? builder->tree->nodes.items[*node].total
						: call_tree_self(builder->tree, *node);

		if (children || builder->goes_up)
			vector_push(&builder->next, (struct visit){ *node, weight });
		else
			keep_path(builder, *node, weight);
	}
	vector_for_each (kept, &builder->kept_nodes.entries)
		if (builder->tree->nodes.items[kept->key].parent == NO_NODE)
			step_from(builder, (struct visit){ .node = kept->key });
}

void call_graph_of_row(const struct overhead *overhead, const struct overhead_row *row,
		       const struct graph_options *options, graph_branch_list *branches)
{
	bool children = overhead->query->children;
	struct builder builder = { .tree = &overhead->tree,
				   .options = options,
				   .whole_period = overhead->whole.period,
				   .goes_up = options->order == GRAPH_DEFAULT_ORDER
						      ? !children
						      : options->order == GRAPH_FROM_CALLEE };
	struct graph_branch top = { .weight = row->total, .parent_period = overhead->whole.period };

	branches->count = 0;
	if (!is_heavy(&builder, &top))
		return;
	start_at_row(&builder, row, children);
	queue_forks(&builder, &top, 0);
	while (builder.pending.count) {
		struct pending_branch taken = builder.pending.items[--builder.pending.count];

		builder.pool.count = taken.pool_size;
		for (size_t i = 0; i < taken.visit_count; i++)
			step_from(&builder, builder.pool.items[taken.first_visit + i]);
		queue_forks(&builder, &taken.branch, taken.branch.depth + 1);
		vector_push(branches, taken.branch);
	}
	hash_map_release(&builder.kept_nodes);
	vector_release(&builder.kept_weights);
	vector_release(&builder.pool);
	vector_release(&builder.next);
	vector_release(&builder.pending);
	vector_release(&builder.forks);
}
