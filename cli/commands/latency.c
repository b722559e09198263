#include "workflow/latency.h"
#include "../analysis_options.h"

static struct error *run_latency(const struct command *command, int argc, char **argv)
{
	static const char *const kinds[] = { "marker", "wakeup", "syscall", "irq", NULL };
	static const char *const orders[] = { "max", "total", "count", NULL };
	/* It names no code, so it has no word on the programs that did not run. */
	AUTO_ANALYSIS analysis = { .needs_no_samples = true, .shows_programs = true };
	struct latency_query query = { .kind = LATENCY_KIND_COUNT, .filter = &analysis.filter };
	AUTO_FREE string_list names = { 0 };
	enum table_format format = TABLE_TEXT;
	uint64_t histogram_count = 3;
	const struct option_spec specs[] = {
		CHOICE_OPTION(0, "of", &query.kind, kinds, "what to measure"),
		INPUT_OPTION(&analysis),
		FORMAT_OPTION(&format),
		CHOICE_OPTION('s', "sort", &query.order, orders, "what the rows are ordered by"),
		OPTION(COUNT, 0, "histograms", &histogram_count, "N",
		       "draw those of the first N rows (3)"),
		OPTION(COMMAS, 0, "name", &names, "NAME,...",
		       "only these system calls, interrupts or markers"),
		TASK_FILTER_OPTIONS(&analysis.filter),
		OPTION(FLAG, 0, "all-tasks", &analysis.loading.all_tasks, NULL,
		       "also the wake-ups of threads outside the target"),
		MARKER_FILTER_OPTIONS(&analysis.filter),
		OPTION(COMMAS, 'C', "cpu", &analysis.filter.cpus, "CPU,...",
		       "only these CPUs, such as 0,2-3"),
		OPTION(STRING, 0, "time", &analysis.filter.time, "START,STOP",
		       "only what starts in this time, in seconds or as 10%-20%"),
		OPTION(STRING, 0, "symfs", &analysis.loading.sources.symfs, "DIR", NULL),
		END_OF_OPTIONS,
	};

	TRY(options_parse(command, specs, argc, argv, NULL));
	if (query.kind == LATENCY_KIND_COUNT)
		return error_advise(error_usage("say what to measure with --of"),
				    "Choose from: marker, wakeup, syscall, irq.");
	if (query.kind == LATENCY_MARKER && analysis.filter.cpus.count)
		return error_usage("markers have no CPU, so --cpu cannot pick them");
	query.names = names;
	return latency_run(&analysis, &query, format, histogram_count);
}

const struct command latency_command = {
	.name = "latency",
	.summary = "Show how long markers, wake-ups, system calls or interrupts took",
	.example = "perfrig latency -i perf-out/perf.data --of syscall",
	.run = run_latency,
};
