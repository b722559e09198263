#include "sheet.h"

#include "../graph_view.h"
#include "base/cursor.h"
#include "report/view/overhead_view.h"

#define MAX_PADDED_WIDTH 40

/* They follow the one that was asked for. */
static const struct sort_order groupings[] = {
	{ .keys = { SORT_DSO, SORT_SYMBOL }, .count = 2 },
	{ .keys = { SORT_DSO }, .count = 1 },
	{ .keys = { SORT_PID, SORT_COMM }, .count = 2 },
	{ .keys = { SORT_PID, SORT_TID, SORT_COMM }, .count = 3 },
};

static const char *const zoom_names[] = { "process", "thread", "library" };
static const enum sort_key zoom_keys[] = { SORT_PID, SORT_TID, SORT_DSO };

static void prepare_query(struct sheet *sheet)
{
	sheet->filter = *sheet->asked->filter;
	vector_for_each (zoom, &sheet->zooms) {
		if (zoom->kind == ZOOM_PROCESS)
			sheet->filter.pid_ranges = (range_list){ &zoom->id, 1, 1 };
		else if (zoom->kind == ZOOM_THREAD)
			sheet->filter.tid_ranges = (range_list){ &zoom->id, 1, 1 };
		else
			sheet->filter.dsos = (string_list){ (const char **)&zoom->name, 1, 1 };
	}
	sheet->query = *sheet->asked;
	sheet->query.filter = &sheet->filter;
	sheet->query.children = sheet->children;
	sheet->query.keep_tree = sheet->keeps_tree;
	if (sheet->grouping)
		sheet->query.order = groupings[sheet->grouping - 1];
}

static bool matches_search(const struct sheet *sheet, const struct overhead_row *row)
{
	AUTO_BUFFER scratch = { 0 };

	for (size_t i = 0; sheet->search.size && i < sheet->query.order.count; i++)
		if (strcasestr(overhead_cell(&sheet->overhead, row, sheet->query.order.keys[i],
					     &scratch),
			       buffer_string(&sheet->search)))
			return true;
	return !sheet->search.size;
}

static int compare_by_column(const void *left, const void *right, void *context)
{
	const struct overhead_row *const *a = left, *const *b = right;
	const struct sheet *sheet = context;
	enum sort_key key = sheet->query.order.keys[sheet->sorted_column - 1];
	AUTO_BUFFER first = { 0 };
	AUTO_BUFFER second = { 0 };

	return strverscmp(overhead_cell(&sheet->overhead, *a, key, &first),
			  overhead_cell(&sheet->overhead, *b, key, &second))
		       ?: COMPARE(*a, *b);
}

void sheet_compute(struct sheet *sheet)
{
	overhead_release(&sheet->overhead);
	prepare_query(sheet);
	sheet->overhead =
		overhead_compute(sheet->profile, sheet->names, &sheet->query, sheet->source);
	sheet->rows.count = 0;
	vector_for_each (row, &sheet->overhead.rows)
		if (sheet->rows.count < (sheet->max_rows ?: SIZE_MAX) && matches_search(sheet, row))
			vector_push(&sheet->rows, row);
	if (sheet->sorted_column && sheet->rows.count)
		qsort_r(sheet->rows.items, sheet->rows.count, sizeof(void *), compare_by_column,
			sheet);
}

void sheet_next_grouping(struct sheet *sheet)
{
	sheet->grouping = (sheet->grouping + 1) % (ARRAY_SIZE(groupings) + 1);
	sheet->sorted_column = 0;
}

void sheet_next_source(struct sheet *sheet)
{
	const struct recording_info *info = sheet->profile->info;

	for (size_t tried = 0; tried < info->sources.count; tried++) {
		sheet->source = (sheet->source + 1) % info->sources.count;
		if (filter_wants_source(sheet->asked->filter, &info->sources.items[sheet->source]))
			return;
	}
}

static bool has_identity(const struct overhead *overhead, const struct overhead_row *row,
			 const struct sort_order *order, const struct buffer *identity)
{
	struct cursor cells = cursor_over(buffer_bytes(identity), false);
	AUTO_BUFFER scratch = { 0 };

	for (size_t i = 0; i < order->count; i++)
		if (strcmp(overhead_cell(overhead, row, order->keys[i], &scratch),
			   cursor_string(&cells)) != 0)
			return false;
	return !cells.failed;
}

void sheet_identify(const struct sheet *sheet, size_t position, struct buffer *identity)
{
	AUTO_BUFFER scratch = { 0 };

	buffer_truncate(identity, 0);
	for (size_t i = 0; position < sheet->rows.count && i < sheet->query.order.count; i++) {
		const char *cell = overhead_cell(&sheet->overhead, sheet->rows.items[position],
						 sheet->query.order.keys[i], &scratch);

		buffer_append(identity, cell, strlen(cell) + 1);
	}
}

size_t sheet_find(const struct sheet *sheet, const struct buffer *identity)
{
	for (size_t i = 0; identity->size && i < sheet->rows.count; i++)
		if (has_identity(&sheet->overhead, sheet->rows.items[i], &sheet->query.order,
				 identity))
			return i;
	return NO_POSITION;
}

static void push_zoom(struct sheet *sheet, const struct overhead *overhead,
		      const struct overhead_row *row, enum zoom_kind kind)
{
	const struct thread *thread = tasks_thread(sheet->profile->tasks, row->thread);
	uint32_t id = kind == ZOOM_PROCESS ? thread->pid : thread->tid;
	AUTO_BUFFER scratch = { 0 };
	const char *name =
		overhead_cell(overhead, row, kind == ZOOM_LIBRARY ? SORT_DSO : SORT_COMM, &scratch);

	vector_for_each (zoom, &sheet->zooms)
		if (zoom->kind == kind)
			return;
	vector_push(&sheet->zooms, (struct zoom){ kind, { id, id }, xstrdup(name) });
	/* A table of the very thing that was zoomed into would have one row. */
	if (!sort_order_has(&sheet->query.order, SORT_SYMBOL))
		sheet->grouping = sheet->sorted_column = 0;
}

void sheet_zoom_in(struct sheet *sheet, size_t position, enum zoom_kind kind)
{
	struct overhead_query finer = sheet->query;
	AUTO_BUFFER identity = { 0 };

	finer.percent_limit = 0;
	if (!sort_order_has(&finer.order, zoom_keys[kind]))
		finer.order.keys[finer.order.count++] = zoom_keys[kind];
	AUTO_OVERHEAD parts = overhead_compute(sheet->profile, sheet->names, &finer, sheet->source);

	sheet_identify(sheet, position, &identity);
	vector_for_each (row, &parts.rows) {
		if (has_identity(&parts, row, &sheet->query.order, &identity)) {
			push_zoom(sheet, &parts, row, kind);
			return;
		}
	}
}

void sheet_zoom_out(struct sheet *sheet)
{
	if (sheet->zooms.count)
		free(sheet->zooms.items[--sheet->zooms.count].name);
}

void sheet_describe(const struct sheet *sheet, struct buffer *text)
{
	buffer_printf(
		text, "%zu row%s by %s", sheet->rows.count, sheet->rows.count == 1 ? "" : "s",
		sheet->sorted_column
			? sort_order_key_name(&sheet->query.order,
					      sheet->query.order.keys[sheet->sorted_column - 1])
			: "share");
	vector_for_each (zoom, &sheet->zooms) {
		buffer_printf(text, ", in %s ", zoom_names[zoom->kind]);
		if (zoom->kind != ZOOM_LIBRARY)
			buffer_printf(text, "%" PRId32 " ", (int32_t)zoom->id.first);
		buffer_append_string(text, zoom->name);
	}
	if (sheet->search.size)
		buffer_printf(text, ", matching '%s'", buffer_string(&sheet->search));
}

void sheet_measure(struct sheet *sheet, size_t first, size_t count)
{
	AUTO_BUFFER cell = { 0 };

	for (size_t column = 0; column < sheet->query.order.count; column++) {
		enum sort_key key = sheet->query.order.keys[column];
		size_t width = strlen(overhead_view_title(&sheet->query.order, key));

		for (size_t i = first; i < sheet->rows.count && i - first < count; i++) {
			size_t needed = overhead_view_cell(&cell, &sheet->overhead,
							   sheet->rows.items[i], key);

			width = MAX(width, MIN(needed, MAX_PADDED_WIDTH));
		}
		sheet->widths[column] = width;
	}
}

void sheet_put_titles(const struct sheet *sheet, struct buffer *line)
{
	buffer_append_string(line, sheet->children ? "Children      Self" : "Overhead");
	for (size_t i = 0; i < sheet->query.order.count; i++)
		buffer_printf(line, "  %-*s", (int)sheet->widths[i],
			      overhead_view_title(&sheet->query.order, sheet->query.order.keys[i]));
}

void sheet_put_row(const struct sheet *sheet, size_t position, struct buffer *line)
{
	const struct overhead_row *row = sheet->rows.items[position];
	uint64_t whole = sheet->overhead.whole.period;

	if (sheet->children)
		buffer_printf(line, "%7.2f%%  ", percent_of(row->total.period, whole));
	buffer_printf(line, "%7.2f%%", percent_of(row->self.period, whole));
	for (size_t i = 0; i < sheet->query.order.count; i++) {
		buffer_append_string(line, "  ");
		size_t width =
			overhead_view_cell(line, &sheet->overhead, row, sheet->query.order.keys[i]);

		buffer_printf(line, "%*s", (int)(MAX(sheet->widths[i], width) - width), "");
	}
}

void sheet_print_callers(const struct sheet *sheet, size_t position, FILE *stream)
{
	struct graph_options graph = GRAPH_DEFAULTS;

	graph.style = GRAPH_FRACTAL;
	graph.order = GRAPH_FROM_CALLEE;
	graph_view_print(stream, &sheet->overhead, sheet->rows.items[position], &graph);
}

void sheet_print_callees(const struct sheet *sheet, size_t position, FILE *stream)
{
	struct graph_options graph = GRAPH_DEFAULTS;
	struct overhead_query with_callees = sheet->query;
	AUTO_BUFFER identity = { 0 };

	graph.style = GRAPH_FRACTAL;
	graph.order = GRAPH_FROM_CALLER;
	with_callees.children = with_callees.keep_tree = true;
	AUTO_OVERHEAD all =
		overhead_compute(sheet->profile, sheet->names, &with_callees, sheet->source);

	sheet_identify(sheet, position, &identity);
	vector_for_each (row, &all.rows) {
		if (!has_identity(&all, row, &with_callees.order, &identity))
			continue;
		fprintf(stream, "With its callees it has %.2f%%.\n",
			percent_of(row->total.period, all.whole.period));
		graph_view_print(stream, &all, row, &graph);
	}
}

void sheet_release(struct sheet *sheet)
{
	while (sheet->zooms.count)
		sheet_zoom_out(sheet);
	vector_release(&sheet->zooms);
	vector_release(&sheet->rows);
	buffer_release(&sheet->search);
	overhead_release(&sheet->overhead);
}
