#include "workflow/report.h"
#include "../analysis_options.h"
#include "../sort_option.h"
#include "report/view/screen.h"

enum percentage {
	PERCENTAGE_ABSOLUTE,
	PERCENTAGE_RELATIVE
};
struct report_options {
	struct report job;
	string_list sort_words;
	const char *graph_words;
	enum percentage percentage;
	enum colour colour;
	bool is_inverted, is_stdio;
};

static void release_options(struct report_options *options)
{
	analysis_release(&options->job.analysis);
	vector_release(&options->sort_words);
	vector_release(&options->job.source_maps);
}

static struct error *parse_options(const struct command *command, int argc, char **argv,
				   struct report_options *options)
{
	struct report *report = &options->job;
	static const char *const percentages[] = { "absolute", "relative", NULL };
	const struct option_spec specs[] = {
		SORT_OPTION(&options->sort_words, ", trace, [EVENT.]FIELD"),
		OPTION(SWITCH, 0, "children", &report->children, NULL,
		       "add callees' time to callers (default in text, with call graphs)"),
		OPTION(OPTIONAL, 'g', "call-graph", &options->graph_words, "OPTIONS",
		       "as in perf: graph,0.5,caller; callee; folded; none"),
		OPTION(FLAG, 'G', "inverted", &options->is_inverted, NULL, "the same as -g caller"),
		OPTION(NUMBER, 0, "percent-limit", &report->query.percent_limit, "PERCENT",
		       "leave out rows and branches below this"),
		OPTION(COUNT, 0, "max-lines", &report->style.max_lines, "N",
		       "leave out the smallest rows and branches, to fit N lines"),
		CHOICE_OPTION(0, "percentage", &options->percentage, percentages,
			      "shares of all samples, or of those that pass the filters"),
		OPTION(FLAG, 'n', "show-nr-samples", &report->style.show_samples, NULL,
		       "add a column of samples"),
		OPTION(FLAG, 0, "show-total-period", &report->style.show_period, NULL,
		       "add a column of periods"),
		OPTION(FLAG, 'U', "hide-unresolved", &report->analysis.filter.named_only, NULL,
		       "leave out addresses with no name"),
		OPTION(FLAG, 'q', "quiet", &report->style.is_bare, NULL,
		       "print rows only; summaries go to standard error"),
		FORMAT_OPTION(&report->format),
		OPTION(FLAG, 0, "stdio", &options->is_stdio, NULL, "print the report (default)"),
		OPTION(FLAG, 0, "tui", &report->is_tui, NULL, "browse it on the screen of top"),
		OPTION(REPEATED, 0, "source-map", &report->source_maps, "OLD=NEW",
		       "--tui: look under NEW for sources built under OLD"),
		COLOUR_OPTION(&options->colour),
		OPTION(SWITCH, 0, "pager", &report->pager, NULL, "page on a terminal (default)"),
		ANALYSIS_OPTIONS(&report->analysis),
		REFUSED_OPTION('t', "field-separator", "Use --format tsv."),
		REFUSED_OPTION('F', "fields", "Use --format tsv, and pick columns by name."),
		REFUSED_OPTION(0, "header", "Use `perfrig info`."),
		REFUSED_OPTION(0, "header-only", "Use `perfrig info`."),
		REFUSED_OPTION(0, "stats", "Use `perfrig info`."),
		REFUSED_OPTION('D', "dump-raw-trace", "Use `perfrig script` or `perfrig info`."),
		REFUSED_OPTION('T', "threads", "Use --sort pid,tid."),
		REFUSED_OPTION('v', "verbose",
			       "`perfrig symfs status` shows which file served each library."),
		REFUSED_OPTION(0, "group", "Each event has a table of its own."),
		REFUSED_OPTION(0, "hierarchy", NULL),
		REFUSED_OPTION(0, "gtk", NULL),
		REFUSED_OPTION('b', "branch-stack", NULL),
		REFUSED_OPTION(0, "mem-mode", NULL),
		REFUSED_OPTION('p', "parent", NULL),
		REFUSED_OPTION('w', "column-widths", NULL),
		END_OF_OPTIONS,
	};

	return options_parse(command, specs, argc, argv, NULL);
}

/* Works out from the options what must be loaded, so that a flat table never unwinds. */
static struct error *plan(struct report_options *options)
{
	struct report *report = &options->job;
	struct analysis *analysis = &report->analysis;
	struct graph_options *graph = &report->style.graph;
	bool is_text = report->format == TABLE_TEXT;

	if (report->style.max_lines && (!is_text || report->is_tui))
		return error_advise(error_usage("--max-lines is for printed text"),
				    "Use --percent-limit.");
	TRY(sort_option_parse(&options->sort_words, &report->query.order, &report->style));
	*graph = GRAPH_DEFAULTS;
	if (report->query.percent_limit > 0)
		graph->threshold = report->query.percent_limit;
	if (options->is_inverted)
		graph->order = GRAPH_FROM_CALLER;
	TRY(graph_options_parse(options->graph_words ? options->graph_words : "", graph));
	report->demands_graphs = options->graph_words && is_text && graph->style != GRAPH_NONE;
	report->query.filter = &analysis->filter;
	report->query.keep_tree = is_text && graph->style != GRAPH_NONE;
	report->query.children =
		report->children == SWITCH_DEFAULT ? is_text : report->children == SWITCH_ON;
	report->style.colour = colour_is_on(options->colour);
	analysis->filter.is_relative = options->percentage == PERCENTAGE_RELATIVE;
	analysis->loading.keep_stacks =
		report->query.keep_tree || report->query.children || report->is_tui;
	analysis->loading.keep_cpus = sort_order_has(&report->query.order, SORT_CPU);
	analysis->loading.keep_times = analysis->loading.keep_payloads =
		report->query.order.field_count;
	analysis->naming.lines = graph->by_line;
	if (sort_order_has(&report->query.order, SORT_SRCLINE)) {
		/* A row is then the innermost line, which inline frames would count again. */
		analysis->naming.lines = true;
		analysis->inline_frames = SWITCH_OFF;
	}
	return NULL;
}

static struct error *check_screen(const struct report_options *options)
{
	if (options->is_stdio || options->job.format != TABLE_TEXT)
		return error_usage("choose only one of --tui, --stdio and --format");
	return error_advise(screen_check(), "Leave out --tui to print the report.");
}

static struct error *run_report(const struct command *command, int argc, char **argv)
{
	CLEANUP(release_options) struct report_options options = { 0 };

	TRY(parse_options(command, argc, argv, &options));
	if (options.job.is_tui)
		TRY(check_screen(&options));
	TRY(plan(&options));
	return report_run(&options.job);
}

const struct command report_command = {
	.name = "report",
	.summary = "Show where a recording's time went, as a table with call graphs",
	.example =
		"perfrig report -i perf-out/perf.data --symfs perf-out/symfs --no-children -g callee",
	.run = run_report,
};
