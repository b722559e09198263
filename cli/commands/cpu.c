#include "../device_options.h"
#include "workflow/top/cpu_table.h"

static struct error *run_cpu(const struct command *command, int argc, char **argv)
{
	struct device_options device_options = { 0 };
	struct session_options options = { 0 };
	struct operands operands = { .are_a_command = true };
	enum table_format format = TABLE_TEXT;
	AUTO(device) *device = NULL;
	const struct option_spec specs[] = {
		DEVICE_OPTIONS(&device_options),
		OPTION(SECONDS, 0, "duration", &options.request.duration_seconds, "SECONDS",
		       "one table over this long, instead of one each second"),
		OPTION(FLAG, 0, "threads", &options.request.per_thread, NULL,
		       "a row for each thread"),
		FORMAT_OPTION(&format),
		END_OF_OPTIONS,
	};

	TRY(options_parse(command, specs, argc, argv, &operands));
	options.request.command = operands.count ? operands.words : NULL;
	options.uses_sudo = device_options.sudo && *device_options.sudo;
	if (format != TABLE_TEXT && options.request.duration_seconds == 0 &&
	    !options.request.command)
		options.request.duration_seconds = 1;
	TRY(device_open(&device_options, &device));
	return cpu_table_run(device, &options, format);
}

const struct command cpu_command = {
	.name = "cpu",
	.summary = "Show which processes use the CPU, on any kernel and without root",
	.operands = "[-- COMMAND...]",
	.example = "perfrig cpu --device adb --duration 5 --threads",
	.run = run_cpu,
};
