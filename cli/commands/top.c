#include "workflow/top/top.h"
#include "../analysis_options.h"
#include "../record_options.h"
#include "../sort_option.h"
#include "report/view/screen.h"

static struct error *choose_display(struct record_options *recording,
				    struct live_table_options *table)
{
	enum call_graph *call_graph = &recording->session.call_graph;
	AUTO(error) *no_screen = table->is_plain ? NULL : screen_check();

	table->is_plain |= no_screen != NULL;
	if (table->is_plain && *call_graph != CALL_GRAPH_NONE)
		return error_advise(
			error_usage("top shows call graphs only on its screen"),
			"Use a terminal, `make perf-report-callgraph`, or `perfrig record -g`.");
	if (!table->is_plain && *call_graph == CALL_GRAPH_NONE && !recording->call_graph)
		*call_graph = CALL_GRAPH_FP;
	table->loading.keep_stacks = *call_graph != CALL_GRAPH_NONE;
	return NULL;
}

static struct error *run_top(const struct command *command, int argc, char **argv)
{
	AUTO_RECORD_OPTIONS recording = { 0 };
	AUTO_FREE string_list sort_words = { 0 };
	CLEANUP(filter_release) struct filter filter = { 0 };
	struct live_table_options table = {
		.query.filter = &filter,
		.style = { .omits_totals = true, .colour = colour_is_on(COLOUR_AUTO) },
		.delay_seconds = 1,
	};
	const struct option_spec specs[] = {
		RECORD_OPTIONS,
		SYMBOL_OPTIONS(&table.loading.sources),
		SORT_OPTION(&sort_words, ""),
		OPTION(SECONDS, 'd', "delay", &table.delay_seconds, "SECONDS",
		       "time between tables (1)"),
		OPTION(COUNT, 'E', "entries", &table.style.max_rows, "N", "show this many rows"),
		OPTION(FLAG, 'z', "zero", &table.starts_afresh, NULL, "start each table afresh"),
		OPTION(NUMBER, 0, "percent-limit", &table.query.percent_limit, "PERCENT",
		       "leave out rows below this"),
		OPTION(COMMAS, 0, "comms", &filter.comms, "NAME,...", "only these commands"),
		OPTION(COMMAS, 0, "dsos", &filter.dsos, "NAME,...", "only these libraries"),
		OPTION(FLAG, 0, "stdio", &table.is_plain, NULL,
		       "print one table after another, in place of the screen"),
		END_OF_OPTIONS,
	};

	TRY(record_options_parse(command, specs, argc, argv, &recording));
	TRY(choose_display(&recording, &table));
	TRY(sort_option_parse(&sort_words, &table.query.order, &table.style));
	if (table.query.order.field_count)
		return error_advise(
			error_usage("a sort key cannot be '%s'", table.query.order.fields[0]),
			"Choose from: comm, pid, tid, cpu, dso, symbol, srcline.");
	table.loading.keep_cpus = sort_order_has(&table.query.order, SORT_CPU);
	return top_run(&recording.device, &recording.session, &table);
}

const struct command top_command = {
	.name = "top",
	.summary = "Show a live table of where a device's time goes",
	.operands = "[-- COMMAND...]",
	.example = "perfrig top --device ssh://root@board --symfs perf-out/symfs --process camera",
	.run = run_top,
};
