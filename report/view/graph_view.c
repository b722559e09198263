#include "graph_view.h"

#include "base/text.h"

#define MARGIN "            "

struct printer {
	FILE *stream;
	const struct overhead *overhead;
	const struct graph_options *options;
	/* What comes before a branch's own text, and for each depth how much of it applies. */
	struct buffer prefix;
	VECTOR(size_t) prefix_sizes;
};

static void append_label(struct buffer *text, const struct overhead *overhead, uint32_t label)
{
	if (label == OVERHEAD_CUT_LABEL) {
		buffer_append_string(text, CALLERS_CUT_NAME);
		return;
	}
	const struct location *location =
		names_location(overhead->names, overhead_label_location(label));
	const struct function *function = names_function(overhead->names, location->function);

	text_append_printable(text, names_display(overhead->names, location->function));
	if (!function->linked_name && !function_is_whole_library(function)) {
		buffer_append_string(text, " in ");
		text_append_printable(text, image_short_name(function->image));
	}
	if (location->file) {
		buffer_append_string(text, " ");
		text_append_printable(text, path_basename(location->file));
		buffer_printf(text, ":%" PRIu32, location->line);
	}
	if (function->is_inlined)
		buffer_append_string(text, " (inlined)");
	if (overhead_label_is_guessed(label))
		buffer_append_string(text, " (guessed)");
}

static void append_value(struct buffer *text, const struct printer *printer, struct weight weight,
			 uint64_t whole_period)
{
	if (printer->options->value == GRAPH_PERCENT)
		buffer_printf(text, "%.2f%%", percent_of(weight.period, whole_period));
	else
		buffer_printf(text, "%" PRIu64,
			      printer->options->value == GRAPH_COUNT ? weight.samples
								     : weight.period);
}

static void print_tree_branch(struct printer *printer, const struct graph_branch *branch)
{
	struct buffer *prefix = &printer->prefix;
	AUTO_BUFFER line = { 0 };
	const char *indent = "";

	if (!branch->is_only) {
		buffer_append_string(&line, branch->is_last ? " --" : "|--");
		append_value(&line, printer, branch->weight,
			     printer->options->style == GRAPH_FRACTAL
				     ? branch->parent_period
				     : printer->overhead->whole.period);
		buffer_append_string(&line, "--");
		indent = branch->is_last ? "           " : "|          ";
	} else if (branch->depth == 0) {
		buffer_append_string(&line, "---");
		indent = "   ";
	}
	if (line.size)
		fprintf(printer->stream, MARGIN "%s|\n", buffer_string(prefix));
	append_label(&line, printer->overhead, branch->label);
	fprintf(printer->stream, MARGIN "%s%s\n", buffer_string(prefix), buffer_string(&line));
	buffer_append_string(prefix, indent);
}

/* Each path on its own: on one line when folded, else a frame to a line. */
static void print_path_branch(struct printer *printer, const struct graph_branch *branch)
{
	bool is_folded = printer->options->style == GRAPH_FOLDED;
	uint64_t whole_period = printer->overhead->whole.period;
	AUTO_BUFFER value = { 0 };

	if (!is_folded)
		buffer_append_string(&printer->prefix, "\n" MARGIN "    ");
	else if (branch->depth)
		buffer_append_string(&printer->prefix, ";");
	append_label(&printer->prefix, printer->overhead, branch->label);
	if (!branch->ending.samples ||
	    percent_of(branch->ending.period, whole_period) < printer->options->threshold)
		return;
	append_value(&value, printer, branch->ending, whole_period);
	fprintf(printer->stream, is_folded ? "%s %s\n" : MARGIN "%s%s\n\n", buffer_string(&value),
		buffer_string(&printer->prefix));
}

void graph_view_print(FILE *stream, const struct overhead *overhead, const struct overhead_row *row,
		      const struct graph_options *options)
{
	struct printer printer = { .stream = stream, .overhead = overhead, .options = options };
	bool is_tree = options->style == GRAPH_TREE || options->style == GRAPH_FRACTAL;
	AUTO_FREE graph_branch_list branches = { 0 };

	call_graph_of_row(overhead, row, options, &branches);
	/* A graph that only repeats the row's own function says nothing. */
	if (is_tree && branches.count == 1 && sort_order_has(&overhead->query->order, SORT_SYMBOL))
		return;
	vector_for_each (branch, &branches) {
		vector_extend_to(&printer.prefix_sizes, (size_t)branch->depth + 2);
		buffer_truncate(&printer.prefix, printer.prefix_sizes.items[branch->depth]);
		(is_tree ? print_tree_branch : print_path_branch)(&printer, branch);
		printer.prefix_sizes.items[branch->depth + 1] = printer.prefix.size;
	}
	if (is_tree && branches.count)
		fputc('\n', stream);
	buffer_release(&printer.prefix);
	vector_release(&printer.prefix_sizes);
}
