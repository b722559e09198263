/* The options of `perfrig summary`. */
#include "../analysis_options.h"
#include "workflow/summarise.h"

static struct error *run_summary(const struct command *command, int argc, char **argv)
{
	CLEANUP(summarise_release) struct summarise job = { 0 };
	const struct option_spec specs[] = {
		OPTION(REPEATED, 0, "source-map", &job.source_maps, "OLD=NEW",
		       "look under NEW for sources that were compiled under OLD"),
		OPTION(FLAG, 0, "for-make", &job.suggests_make, NULL,
		       "name perf.mk's targets as the next steps"),
		ANALYSIS_OPTIONS(&job.analysis),
		END_OF_OPTIONS,
	};

	TRY(options_parse(command, specs, argc, argv, NULL));
	return summarise_run(&job);
}

const struct command summary_command = {
	.name = "summary",
	.summary = "Say on one screen where the time went, and what to do next",
	.example = "perfrig summary -i perf-out/perf.data --symfs perf-out/symfs --comms camera",
	.run = run_summary,
};
