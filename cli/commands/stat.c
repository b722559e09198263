#include "../record_options.h"
#include "workflow/counters.h"

static struct error *run(const struct command *command, int argc, char **argv)
{
	AUTO_RECORD_OPTIONS recording = { 0 };
	struct request *request = &recording.session.request;
	enum table_format format = TABLE_TEXT;
	const struct option_spec specs[] = {
		DEVICE_OPTIONS(&recording.device),
		TARGET_OPTIONS(REQUEST_OPTION) /* Each row ends in its own comma. */
		OPTION(REPEATED, 'e', "event", &request->events, "EVENT,...",
		       "what to count (default: what perf stat counts)"),
		OPTION(FLAG, 'd', "detailed", &request->counts_caches, NULL,
		       "also count the data caches' loads and misses"),
		OPTION(COUNT, 'r', "repeat", &request->runs, "RUNS",
		       "give the mean and the spread of this many runs"),
		OPTION(SECONDS, 0, "duration", &request->duration_seconds, "SECONDS",
		       "stop each run after this long"),
		OPTION(FLAG, 'i', "no-inherit", &request->no_inherit, NULL,
		       "leave out threads and children that start later"),
		OPTION(FLAG, 'q', "quiet", &recording.session.is_quiet, NULL,
		       "leave out the notes"),
		FORMAT_OPTION(&format),
		REFUSED_OPTION('x', "field-separator", "Use --format tsv."),
		REFUSED_OPTION('j', "json-output", "Use --format json."),
		REFUSED_OPTION('o', "output", "The counts go to standard output."),
		REFUSED_OPTION('A', "no-aggr", "Choose CPUs with -C."),
		REFUSED_OPTION(0, "per-thread", "Choose threads with -t."),
		REFUSED_OPTION(0, "timeout", "Use --duration SECONDS."),
		REFUSED_OPTION('g', "group", "Write a group as -e '{cycles,instructions}'."),
		REFUSED_OPTION('I', "interval-print", NULL),
		REFUSED_OPTION('M', "metrics", NULL),
		REFUSED_OPTION('G', "cgroup", NULL),
		END_OF_OPTIONS
	};

	TRY(record_options_parse(command, specs, argc, argv, &recording));
	if (request->runs > 1 && !request->command && !request_duration_ns(request))
		return error_usage("--repeat needs a command or --duration");
	return counters_count(&recording.device, &recording.session, format);
}

const struct command stat_command = {
	.name = "stat",
	.summary = "Count the events of a command, some processes or the whole system",
	.operands = "[-- COMMAND...]",
	.example = "perfrig stat --device ssh://root@board -r 5 -- ./app --benchmark",
	.run = run,
};
