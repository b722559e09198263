#include "workflow/autostart.h"
#include "../record_options.h"

static struct error *run(const struct command *command, int argc, char **argv)
{
	AUTO_RECORD_OPTIONS recording = { .session.request.switches = true };
	struct autostart_options options = { 0 };
	const struct option_spec specs[] = {
		OPTION(STRING, 'o', "output", &options.root, "DIR",
		       "the root file system, or an overlay for it"),
		OPTION(STRING, 0, "arch", &options.arch, "ARCH",
		       "the device's architecture, such as armhf or arm64"),
		OPTION(STRING, 0, "agent", &options.agent_path, "FILE",
		       "copy this agent instead of a built-in one"),
		CHOICE_OPTION(0, "init", &options.init, init_system_names,
			      "what starts the recording (default: busybox)"),
		CALL_GRAPH_OPTIONS,
		SAMPLING_OPTIONS(REQUEST_OPTION) RECORD_ONLY_OPTIONS(REQUEST_OPTION)
			STORE_OPTIONS(REQUEST_OPTION) END_OF_OPTIONS
	};

	TRY(record_options_parse(command, specs, argc, argv, &recording));
	const struct request *request = &recording.session.request;

	if (!options.root || !*options.root || !options.arch == !options.agent_path)
		return error_advise(
			error_usage("autostart needs -o DIR, and one of --arch and --agent"),
			"For example: %s", command->example);
	if (request->pids.count || request->tids.count || request->process_name || request->command)
		return error_advise(
			error_usage("a boot is recorded as a whole, with no process or command"),
			"Choose processes in the report, with --comms.");
	return autostart_write(&options, &recording.session);
}

const struct command autostart_command = {
	.name = "autostart",
	.summary = "Write the files that make a root file system record from its boot on",
	.example = "perfrig autostart --arch arm64 --init systemd -g -F 199 -o overlay",
	.run = run,
};
