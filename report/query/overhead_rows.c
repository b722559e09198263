/* Spells an overhead table's cells, and sorts its rows. */
#include "overhead_rows.h"

#include "base/sort.h"
#include "base/text.h"
#include "field_values.h"

#define PREFETCH_ROWS 8

static const char *source_line_text(struct names *names, const struct location *location,
				    struct buffer *scratch)
{
	if (!location->file)
		return names_display(names, location->function);
	buffer_printf(scratch, "%s:%" PRIu32, path_basename(location->file), location->line);
	return buffer_string(scratch);
}

static const char *id_text(uint32_t id, struct buffer *scratch)
{
	buffer_printf(scratch, "%" PRId32, (int32_t)id);
	return buffer_string(scratch);
}

const char *overhead_cell(const struct overhead *overhead, const struct overhead_row *row,
			  enum sort_key key, struct buffer *scratch)
{
	const struct thread *thread = tasks_thread(overhead->profile->tasks, row->thread);
	const struct location *location = names_location(overhead->names, row->location);

	buffer_truncate(scratch, 0);
	switch (key) {
	case SORT_COMM:
		return thread->comm;
	case SORT_PID:
		return id_text(thread->pid, scratch);
	case SORT_TID:
		return id_text(thread->tid, scratch);
	case SORT_CPU:
		return id_text(row->cpu, scratch);
	case SORT_DSO:
		return image_short_name(names_function(overhead->names, location->function)->image);
	case SORT_SYMBOL:
		return names_display(overhead->names, location->function);
	case SORT_SRCLINE:
		return source_line_text(overhead->names, location, scratch);
	default:
		return field_values_cell(overhead, row->field_set, key, scratch);
	}
}

void overhead_prefetch_after(const struct overhead *overhead, size_t row)
{
	const struct overhead_row *rows = overhead->rows.items;

	if (row + 2 * PREFETCH_ROWS >= overhead->rows.count)
		return;
	__builtin_prefetch(names_location(overhead->names, rows[row + 2 * PREFETCH_ROWS].location));
	__builtin_prefetch(names_function(
		overhead->names,
		names_location(overhead->names, rows[row + PREFETCH_ROWS].location)->function));
}

struct tied_row {
	const char **cells; /* NULL-terminated */
	uint32_t location, number;
};

static int compare_tied_rows(const void *left, const void *right)
{
	const struct tied_row *a = left, *b = right;

	for (size_t i = 0; a->cells[i]; i++) {
		int difference = a->cells[i] == b->cells[i] ? 0 : strcmp(a->cells[i], b->cells[i]);

		if (difference)
			return difference;
	}
	return COMPARE(a->location, b->location);
}

static void sort_by_cells(const struct overhead *overhead, struct keyed_item *order, size_t count)
{
	const struct sort_order *keys = &overhead->query->order;
	AUTO_FREE struct tied_row *tied = xreallocarray(NULL, count, sizeof(*tied));
	CLEANUP(arena_release) struct arena storage = { 0 };
	AUTO_BUFFER scratch = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct overhead_row *row = &overhead->rows.items[order[i].item];
		const char **cells = arena_alloc(&storage, (keys->count + 1) * sizeof(char *));

		for (size_t k = 0; k < keys->count; k++) {
			const char *cell = overhead_cell(overhead, row, keys->keys[k], &scratch);

			cells[k] = cell == scratch.data ? arena_strdup(&storage, cell) : cell;
		}
		tied[i] = (struct tied_row){ cells, row->location, order[i].item };
	}
	qsort(tied, count, sizeof(*tied), compare_tied_rows);
	for (size_t i = 0; i < count; i++)
		order[i].item = tied[i].number;
}

static bool are_tied(const struct overhead_row *a, const struct overhead_row *b)
{
	return a->total.period == b->total.period && a->self.period == b->self.period;
}

void overhead_sort_rows(struct overhead *overhead)
{
	size_t count = overhead->rows.count;
	AUTO_FREE struct keyed_item *order = xreallocarray(NULL, count, sizeof(*order));
	struct overhead_row *rows = overhead->rows.items;
	struct overhead_row *sorted = xreallocarray(NULL, count, sizeof(*sorted));

	/* Least self time first puts a caller above the callee that has all of its time. */
	for (size_t i = 0; i < count; i++)
		order[i] = (struct keyed_item){ rows[i].self.period, i };
	if (overhead->query->children)
		sort_by_key(order, count);
	for (size_t i = 0; i < count; i++)
		order[i].key = ~rows[order[i].item].total.period;
	sort_by_key(order, count);
	for (size_t first = 0, next = 0; first < count; first = next) {
		while (next < count && are_tied(&rows[order[first].item], &rows[order[next].item]))
			next++;
		if (next - first > 1)
			sort_by_cells(overhead, order + first, next - first);
	}
	for (size_t i = 0; i < count; i++)
		sorted[i] = rows[order[i].item];
	free(rows);
	overhead->rows.items = sorted;
	overhead->rows.capacity = count;
}
