#include "../device_options.h"
#include "workflow/counters.h"

static struct error *run(const struct command *command, int argc, char **argv)
{
	struct device_options device = { 0 };
	struct operands operands = { 0 };
	enum table_format format = TABLE_TEXT;
	const struct option_spec specs[] = {
		DEVICE_OPTIONS(&device),
		FORMAT_OPTION(&format),
		END_OF_OPTIONS,
	};

	TRY(options_parse(command, specs, argc, argv, &operands));
	return counters_list(&device, operands.words, format);
}

const struct command list_command = {
	.name = "list",
	.summary = "List the events that a device can count and sample",
	.operands = "[KIND|PATTERN...]",
	.example = "perfrig list --device adb hardware 'sched:*'",
	.run = run,
};
