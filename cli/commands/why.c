/* The options of `perfrig why`. */
#include "../analysis_options.h"
#include "workflow/explain.h"

static struct error *run_why(const struct command *command, int argc, char **argv)
{
	CLEANUP(explain_release) struct explain job = { .choice.marker_min_ms = NO_MARKER_MIN };
	const struct option_spec specs[] = {
		INPUT_OPTION(&job.analysis),
		SYMBOL_OPTIONS(&job.analysis.loading.sources),
		OPTION(REPEATED, 0, "marker", &job.choice.markers, "NAME",
		       "explain the intervals with this name (default: all names)"),
		OPTION(NUMBER, 0, "marker-min", &job.choice.marker_min_ms, "MS",
		       "those that last this long are slow (default: the outliers)"),
		TASK_FILTER_OPTIONS(&job.choice),
		OPTION(STRING, 0, "time", &job.choice.time, "START,STOP",
		       "with a thread, explain this time; else only the slow intervals in it"),
		FORMAT_OPTION(&job.format),
		STRICT_OPTION(&job.analysis),
		END_OF_OPTIONS,
	};

	TRY(options_parse(command, specs, argc, argv, NULL));
	return explain_run(&job);
}

const struct command why_command = {
	.name = "why",
	.summary = "Say why a marked interval, or a thread at some time, was late",
	.example = "perfrig why -i perf-out/perf.data --symfs perf-out/symfs --marker callback",
	.run = run_why,
};
