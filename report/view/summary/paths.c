/* Draws the hot paths as a tree, with a run of calls on each line. */
#include "sections.h"

#define MAX_ROWS 24
#define MAX_DRAWN_DEPTH 14
#define ARROW " > "
#define GAP " > ... > "

typedef VECTOR(char *) word_list;

static void release_words(word_list *words)
{
	vector_for_each (word, words)
		free(*word);
	vector_release(words);
}

static char *node_text(const struct hot_paths *paths, uint32_t number)
{
	const struct call_node *node = &paths->tree.nodes.items[number];
	const struct step *step = &paths->steps.items[node->label];
	const struct path_marks *marks = &paths->marks.items[number];

	return xasprintf("%s%s%s%s", step->kind == STEP_DEEP ? "... > " : "", step->name,
			 marks->is_recursive ? " (recursive)" : "",
			 marks->guessed_period > node->total.period / 2 ? " (guessed)" : "");
}

/* The last words matter most, and the first says where the run hangs. */
static void put_run(struct block *block, const word_list *last_first)
{
	size_t room = SUMMARY_COLUMNS - block->column, count = last_first->count, kept = 1;
	const char *first = last_first->items[count - 1];
	size_t tail = text_columns(last_first->items[0]);
	size_t head = MIN(text_columns(first), MAX(room / 3, room - MIN(room, tail + strlen(GAP))));

	for (; kept + 1 < count; kept++) {
		size_t longer = tail + strlen(ARROW) + text_columns(last_first->items[kept]);

		if (head + strlen(kept + 2 == count ? ARROW : GAP) + longer > room)
			break;
		tail = longer;
	}
	if (count > 1) {
		block_put_name(block, first, head);
		block_printf(block, "%s", kept + 1 < count ? GAP : ARROW);
	}
	while (kept--) {
		block_put_name(block, last_first->items[kept], SUMMARY_COLUMNS);
		block_printf(block, "%s", kept ? ARROW : "");
	}
}

static void write_row(struct block *block, const struct summary *summary,
		      const struct path_row *row, bool *has_more)
{
	const struct call_node *nodes = summary->paths.tree.nodes.items;
	CLEANUP(release_words) word_list words = { 0 };
	uint32_t depth = MIN(row->depth, MAX_DRAWN_DEPTH);
	const char *process = NULL;

	for (uint32_t node = row->last; node != nodes[row->first].parent; node = nodes[node].parent)
		if (nodes[node].parent == NO_NODE)
			process = summary->paths.steps.items[nodes[node].label].name;
		else
			vector_push(&words, node_text(&summary->paths, node));
	block_put_share(block, nodes[row->last].total.period, summary->whole.period);
	if (process)
		block_printf(block, "%s%s", process, words.count ? ": " : "");
	has_more[depth] = !row->is_last;
	for (uint32_t level = 1; level < depth; level++)
		block_printf(block, has_more[level] ? "|  " : "   ");
	if (depth)
		block_printf(block, row->is_last ? "`- " : "|- ");
	if (words.count)
		put_run(block, &words);
	block_end_line(block);
}

void write_paths(struct block *block, const struct summary *summary, size_t max_lines)
{
	AUTO_FREE path_row_list rows = hot_paths_prune(&summary->paths, summary->whole.period,
						       MIN(MAX(max_lines, 1) - 1, MAX_ROWS));
	bool has_more[MAX_DRAWN_DEPTH + 1] = { 0 };

	if (!rows.count)
		return;
	block_printf(block, "Hot paths, each with all that it calls");
	block_end_line(block);
	vector_for_each (row, &rows)
		write_row(block, summary, row, has_more);
}
