#include "../record_options.h"
#include "base/text.h"
#include "record/session/record_file.h"
#include "workflow/detached.h"
#include "workflow/programs.h"
#include "workflow/top/cpu_table.h"

static struct error *show_cpu_instead(struct error *failure, const struct record_options *options)
{
	AUTO(device) *device = NULL;

	if (!failure || failure->errnum != SESSION_NO_PERF_EVENTS)
		return failure;
	struct error *error = device_open(&options->device, &device);

	if (error)
		return error_first(failure, error);
	TRY(cpu_table_stand_in(failure, device, &options->session));
	return error_of_kind(ERROR_GATE, "nothing was recorded");
}

static struct error *run(const struct command *command, int argc, char **argv)
{
	enum {
		MAX_ZSTD_LEVEL = 22
	};
	AUTO_RECORD_OPTIONS recording = { .session.request.switches = true };
	const char *path = NULL, *level_text = NULL;
	bool falls_back = false, compresses = false, is_implied = false, detaches = false;
	AUTO_FREE string_list programs = { 0 };
	AUTO_BUFFER described = { 0 };
	const struct option_spec specs[] = {
		RECORD_OPTIONS,
		RECORD_ONLY_OPTIONS(REQUEST_OPTION) /* Each row ends in its own comma. */
		OPTION(STRING, 'o', "output", &path, "FILE",
		       "where to write (default: perf.data; - is standard output)"),
		OPTION(FLAG, 0, "detach", &detaches, NULL,
		       "return once sampling runs, and store on the device for `perfrig collect`"),
		STORE_OPTIONS(REQUEST_OPTION) OPTION(
			REPEATED, 0, "program", &programs, "FILE",
			"a program or library on the host; reports say so if that build did not run"),
		OPTION(FLAG, 0, "or-cpu", &falls_back, NULL,
		       "without perf events, show CPU use instead and exit with 3"),
		OPTION(FLAG, 'z', "compress", &compresses, NULL, "compress with zstd"),
		OPTION(STRING, 0, "compression-level", &level_text, "1-22",
		       "the same, at this level"),
		OPTION(FLAG, 'q', "quiet", &recording.session.is_quiet, NULL,
		       "print only warnings and errors"),
		/* perf's flags for what is always so here. */
		OPTION(FLAG, 'T', "timestamp", &is_implied, NULL, NULL),
		OPTION(FLAG, 'P', "period", &is_implied, NULL, NULL),
		OPTION(FLAG, 'N', "no-buildid-cache", &is_implied, NULL, NULL),
		OPTION(FLAG, 0, "sample-cpu", &is_implied, NULL, NULL),
		OPTION(FLAG, 0, "buildid-all", &is_implied, NULL, NULL),
		OPTION(FLAG, 0, "buildid-mmap", &is_implied, NULL, NULL),
		REFUSED_OPTION('k', "clockid",
			       "Samples use CLOCK_MONOTONIC wherever the kernel allows."),
		REFUSED_OPTION('B', "no-buildid", "Build-ids are what proves a name right."),
		REFUSED_OPTION('u', "uid", "Use -a, -p PID or --process NAME."),
		REFUSED_OPTION('G', "cgroup", "Use -a, -p PID or --process NAME."),
		REFUSED_OPTION('D', "delay",
			       "Record it all, and choose a time range in the report."),
		REFUSED_OPTION(0, "all-user", "Add :u to the event, as in -e cycles:u."),
		REFUSED_OPTION(0, "all-kernel", "Add :k to the event, as in -e cycles:k."),
		REFUSED_OPTION('R', "raw-samples", "Tracepoints always carry their fields."),
		REFUSED_OPTION('b', "branch-any", NULL), REFUSED_OPTION('j', "branch-filter", NULL),
		REFUSED_OPTION('d', "data", NULL), REFUSED_OPTION('W', "weight", NULL),
		REFUSED_OPTION('I', "intr-regs", NULL), REFUSED_OPTION('s', "stat", NULL),
		REFUSED_OPTION('S', "snapshot", NULL), REFUSED_OPTION('r', "realtime", NULL),
		REFUSED_OPTION('n', "no-samples", NULL),
		REFUSED_OPTION('v', "verbose", "`perfrig doctor` shows what the kernel allows."),
		REFUSED_OPTION(0, "filter", NULL), REFUSED_OPTION(0, "overwrite", NULL),
		REFUSED_OPTION(0, "switch-output", NULL), REFUSED_OPTION(0, "per-thread", NULL),
		REFUSED_OPTION(0, "threads", NULL),
		REFUSED_OPTION(0, "user-regs", "-g records them."),
		REFUSED_OPTION(0, "kcore", NULL), END_OF_OPTIONS
	};

	TRY(record_options_parse(command, specs, argc, argv, &recording));
	uint64_t level = compresses;

	if (level_text &&
	    (!text_to_u64(level_text, 10, &level) || !level || level > MAX_ZSTD_LEVEL))
		return error_usage("--compression-level needs 1 to %d, not '%s'", MAX_ZSTD_LEVEL,
				   level_text);
	TRY(programs_describe(&programs, &described));
	recording.session.programs = described.data;
	if (detaches && (path || level))
		return error_advise(
			error_usage(
				"a detached recording stays on the device, so it takes no -o or -z"),
			"Give them to `perfrig collect`.");
	if (detaches)
		return detached_start(&recording.device, &recording.session);
	if (recording.session.request.store || recording.session.request.max_size)
		return error_usage("--store and --max-size need --detach");
	struct error *error = record_to_file(&recording.device, &recording.session,
					     path ?: "perf.data", (int)level);

	return falls_back ? show_cpu_instead(error, &recording) : error;
}

const struct command record_command = {
	.name = "record",
	.summary = "Record a profile of a command, some processes or the whole system",
	.operands = "[-- COMMAND...]",
	.example = "perfrig record --device ssh://root@board -g --process app --duration 10",
	.run = run,
};
