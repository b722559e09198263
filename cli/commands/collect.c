#include "../device_options.h"
#include "workflow/detached.h"

static struct error *run(const struct command *command, int argc, char **argv)
{
	struct collect_options options = { .path = "perf.data" };
	const struct option_spec specs[] = {
		DEVICE_OPTIONS(&options.device),
		OPTION(FLAG, 0, "stop", &options.stops, NULL, "first end the recordings that run"),
		OPTION(STRING, 'o', "output", &options.path, "FILE",
		       "where to write (default: perf.data); further files get a number"),
		OPTION(FLAG, 0, "list", &options.only_lists, NULL, "only list, and fetch nothing"),
		OPTION(FLAG, 0, "keep", &options.keeps, NULL, "leave the files on the device too"),
		OPTION(STRING, 0, "store", &options.store, "DIR",
		       "the place that `record` was given"),
		OPTION(STRING, 0, "process", &options.device.app, "NAME",
		       "the Android app that was recorded without root"),
		OPTION(FLAG, 'z', "compress", &options.compresses, NULL, "compress with zstd"),
		FORMAT_OPTION(&options.format),
		END_OF_OPTIONS,
	};

	TRY(options_parse(command, specs, argc, argv, NULL));
	return detached_collect(&options);
}

const struct command collect_command = {
	.name = "collect",
	.summary = "List, stop and fetch the detached recordings of a device",
	.example = "perfrig collect --device ssh://root@board --stop",
	.run = run,
};
