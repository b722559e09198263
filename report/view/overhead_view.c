/* Prints an overhead table as perf does, or as rows for programs. */
#include "report/view/overhead_view.h"

#include "base/text.h"
#include "graph_view.h"
#include "overhead_excerpt.h"

/* perf's thresholds for red and green. */
#define HOT_PERCENT 5.0
#define WARM_PERCENT 0.5
/* One huge name must not push the next column off every line. */
#define MAX_PADDED_WIDTH 60

const char *overhead_view_title(const struct sort_order *order, enum sort_key key)
{
	static const char *const titles[] = { "Command",       "Pid",	 "Tid",	       "CPU",
					      "Shared Object", "Symbol", "Source:Line" };
	const char *name = sort_order_key_name(order, key);

	if (key < SORT_FIRST_FIELD)
		return titles[key];
	/* A table is of one event, so its name is left out. */
	if (strchr(name, '.'))
		return strrchr(name, '.') + 1;
	return strcmp(name, WHOLE_TRACE_KEY) == 0 ? "Trace output" : name;
}

static const struct function *function_of(const struct overhead *overhead,
					  const struct overhead_row *row)
{
	return names_function(overhead->names,
			      names_location(overhead->names, row->location)->function);
}

struct text_layout {
	const struct overhead *overhead;
	const struct overhead_style *style;
	struct overhead_excerpt excerpt;
	size_t widths[SORT_KEY_COUNT]; /* in the order of the columns */
	struct buffer line;
	/* The long tail of a table repeats its figures row after row. */
	struct buffer figures;
	const struct overhead_row *figures_row;
};

size_t overhead_view_cell(struct buffer *line, const struct overhead *overhead,
			  const struct overhead_row *row, enum sort_key key)
{
	AUTO_BUFFER scratch = { 0 };
	const struct function *function = function_of(overhead, row);
	const char *text = overhead_cell(overhead, row, key, &scratch);
	size_t width = 0;

	if (key == SORT_SYMBOL)
		width += text_append_printable(line, function->is_kernel ? "[k] " : "[.] ");
	width += text_append_printable(line, text);
	if (key == SORT_SYMBOL && function->is_inlined)
		width += text_append_printable(line, " (inlined)");
	return width;
}

static bool shows_row(const struct text_layout *layout, size_t row)
{
	return overhead_excerpt_has_row(&layout->excerpt, layout->overhead,
					&layout->overhead->rows.items[row]);
}

static void measure_columns(struct text_layout *layout, size_t row_count)
{
	const struct sort_order *order = &layout->overhead->query->order;

	for (size_t column = 0; column < order->count; column++)
		layout->widths[column] = strlen(overhead_view_title(order, order->keys[column]));
	for (size_t i = 0; i < row_count; i++) {
		if (!shows_row(layout, i))
			continue;
		overhead_prefetch_after(layout->overhead, i);
		for (size_t column = 0; column < order->count; column++) {
			if (layout->widths[column] == MAX_PADDED_WIDTH)
				continue;
			size_t cell = overhead_view_cell(&layout->line, layout->overhead,
							 &layout->overhead->rows.items[i],
							 order->keys[column]);

			layout->widths[column] =
				MAX(layout->widths[column], MIN(cell, MAX_PADDED_WIDTH));
			buffer_truncate(&layout->line, 0);
		}
	}
}

static void print_title(FILE *stream, const char *title, int width, bool as_dots)
{
	if (!as_dots) {
		fprintf(stream, "%*s", width, title);
		return;
	}
	for (int i = 0; i < abs(width); i++)
		fputc('.', stream);
}

static void print_titles(FILE *stream, const struct text_layout *layout, bool as_dots)
{
	const struct overhead_query *query = layout->overhead->query;
	const struct {
		bool is_shown;
		const char *title;
		int width;
	} figures[] = { { query->children, "Self", 8 },
			{ layout->style->show_samples, "Samples", 12 },
			{ layout->style->show_period, "Period", 14 } };

	fputs("# ", stream);
	print_title(stream, query->children ? "Children" : "Overhead", 8, as_dots);
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
		if (figures[i].is_shown) {
			fputs("  ", stream);
			print_title(stream, figures[i].title, figures[i].width, as_dots);
		}
	}
	for (size_t i = 0; i < query->order.count; i++) {
		bool is_padded = as_dots || i + 1 < query->order.count;

		fputs("  ", stream);
		print_title(stream, overhead_view_title(&query->order, query->order.keys[i]),
			    is_padded ? -(int)layout->widths[i] : 0, as_dots);
	}
	fputc('\n', stream);
}

static bool is_weighed_by_time(const struct overhead *overhead)
{
	return overhead->source == profile_wall_source(overhead->profile) &&
	       !source_counts_cpu_time(&overhead->profile->info->sources.items[overhead->source]);
}

static void print_heading(FILE *stream, const struct text_layout *layout)
{
	const struct overhead *overhead = layout->overhead;
	AUTO_BUFFER event = { 0 };

	text_append_printable(&event,
			      overhead->profile->info->sources.items[overhead->source].name);
	if (!layout->style->omits_totals)
		fprintf(stream,
			"# Samples: %" PRIu64 " of event '%s'\n# Event count (approx.): %" PRIu64
			"%s\n#\n",
			overhead->whole.samples, buffer_string(&event), overhead->whole.period,
			is_weighed_by_time(overhead)
				? " ns, running or waiting: samples are weighed by time"
				: "");
	print_titles(stream, layout, false);
	print_titles(stream, layout, true);
	fputs("#\n", stream);
}

static void append_percent(struct text_layout *layout, uint64_t period)
{
	double percent = percent_of(period, layout->overhead->whole.period);

	if (layout->style->colour && percent >= WARM_PERCENT)
		buffer_printf(&layout->figures, "  \033[%dm%7.2f%%\033[m",
			      percent >= HOT_PERCENT ? 31 : 32, percent);
	else
		buffer_printf(&layout->figures, "  %7.2f%%", percent);
}

static void format_figures(struct text_layout *layout, const struct overhead_row *row)
{
	const struct overhead_row *last = layout->figures_row;

	if (last && last->total.period == row->total.period &&
	    last->self.period == row->self.period && last->self.samples == row->self.samples)
		return;
	layout->figures_row = row;
	buffer_truncate(&layout->figures, 0);
	if (layout->overhead->query->children)
		append_percent(layout, row->total.period);
	append_percent(layout, row->self.period);
	if (layout->style->show_samples)
		buffer_printf(&layout->figures, "  %12" PRIu64, row->self.samples);
	if (layout->style->show_period)
		buffer_printf(&layout->figures, "  %14" PRIu64, row->self.period);
}

static void print_row(FILE *stream, struct text_layout *layout, const struct overhead_row *row)
{
	const struct overhead_query *query = layout->overhead->query;

	format_figures(layout, row);
	buffer_truncate(&layout->line, 0);
	buffer_append(&layout->line, layout->figures.data, layout->figures.size);
	for (size_t i = 0; i < query->order.count; i++) {
		buffer_append_string(&layout->line, "  ");
		size_t width = overhead_view_cell(&layout->line, layout->overhead, row,
						  query->order.keys[i]);
		size_t padding = layout->widths[i] - MIN(width, layout->widths[i]);

		if (i + 1 < query->order.count)
			memset(buffer_extend(&layout->line, padding), ' ', padding);
	}
	buffer_append_string(&layout->line, "\n");
	fputs(buffer_string(&layout->line), stream);
	if (overhead_excerpt_has_graph(&layout->excerpt, layout->overhead, row))
		graph_view_print(stream, layout->overhead, row, &layout->excerpt.graph);
}

void overhead_view_text(FILE *stream, const struct overhead *overhead,
			const struct overhead_style *style)
{
	struct text_layout layout = { .overhead = overhead,
				      .style = style,
				      .excerpt = overhead_excerpt_choose(overhead, style) };
	size_t count = MIN(overhead->rows.count, style->max_rows ? style->max_rows : SIZE_MAX);

	measure_columns(&layout, count);
	if (!style->is_bare)
		print_heading(stream, &layout);
	for (size_t i = 0; i < count && !ferror(stream); i++) {
		overhead_prefetch_after(overhead, i);
		if (shows_row(&layout, i))
			print_row(stream, &layout, &overhead->rows.items[i]);
	}
	overhead_excerpt_explain(style->is_bare ? stderr : stream, &layout.excerpt, overhead,
				 style);
	buffer_release(&layout.line);
	buffer_release(&layout.figures);
}

/* Only callers can be inlined functions, so only tables with children have such rows. */
static bool tells_inlined(const struct overhead_query *query)
{
	return query->children && sort_order_has(&query->order, SORT_SYMBOL);
}

void overhead_view_columns(struct table *table, const struct overhead_query *query)
{
	table_add_column(table, "event", "Event", COLUMN_STRING);
	table_add_column(table, "overhead", "Overhead", COLUMN_NUMBER);
	table_add_column(table, "samples", "Samples", COLUMN_NUMBER);
	table_add_column(table, "period", "Period", COLUMN_NUMBER);
	if (query->children)
		table_add_column(table, "children", "Children", COLUMN_NUMBER);
	for (size_t i = 0; i < query->order.count; i++) {
		enum sort_key key = query->order.keys[i];
		bool is_number = key == SORT_PID || key == SORT_TID || key == SORT_CPU;

		table_add_column(table, sort_order_key_name(&query->order, key),
				 overhead_view_title(&query->order, key),
				 is_number ? COLUMN_NUMBER : COLUMN_STRING);
	}
	if (tells_inlined(query))
		table_add_column(table, "inlined", "Inlined", COLUMN_NUMBER);
}

void overhead_view_rows(struct table *table, const struct overhead *overhead)
{
	const struct overhead_query *query = overhead->query;
	AUTO_BUFFER scratch = { 0 };

	vector_for_each (row, &overhead->rows) {
		table_add_string(table,
				 overhead->profile->info->sources.items[overhead->source].name);
		table_add_percent(table, percent_of(row->self.period, overhead->whole.period));
		table_add_u64(table, row->self.samples);
		table_add_u64(table, row->self.period);
		if (query->children)
			table_add_percent(table,
					  percent_of(row->total.period, overhead->whole.period));
		for (size_t i = 0; i < query->order.count; i++)
			table_add_string(table, overhead_cell(overhead, row, query->order.keys[i],
							      &scratch));
		if (tells_inlined(query))
			table_add_u64(table, function_of(overhead, row)->is_inlined);
	}
}
