#include "../device_options.h"
#include "record/session/session.h"

static struct error *run_mark(const struct command *command, int argc, char **argv)
{
	struct device_options device_options = { 0 };
	const struct option_spec specs[] = { DEVICE_OPTIONS(&device_options), END_OF_OPTIONS };
	struct session_options options = { 0 };
	struct operands text = { 0 };
	AUTO(device) *device = NULL;
	AUTO(session) *session = NULL;

	TRY(options_parse(command, specs, argc, argv, &text));
	if (text.count != 1)
		return error_advise(error_usage("mark needs one text"), "For example: %s",
				    command->example);
	options.request.marker = text.words[0];
	TRY(device_open(&device_options, &device));
	TRY(device_follow_recorded_app(device));
	TRY(session_start(device, &options, (struct session_sink){ 0 }, &session));
	return session_run(session);
}

const struct command mark_command = {
	.name = "mark",
	.summary = "Put a marker in the recordings that are being made of a device",
	.operands = "TEXT",
	.example = "perfrig mark --device adb 'launch the camera'",
	.run = run_mark,
};
