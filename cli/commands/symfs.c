#include "../device_options.h"
#include "workflow/symfs/actions.h"

static struct error *run_action(const struct symfs_request *request,
				const struct operands *operands)
{
	static const char *const names[] = { "create", "clean", "status", "prune", NULL };
	static struct error *(*const actions[])(const struct symfs_request *) = {
		symfs_run_create,
		symfs_run_clean,
		symfs_run_status,
		symfs_run_prune,
	};
	unsigned int action;

	if (operands->count != 1)
		return error_advise(
			error_usage("one action is needed: create, clean, status or prune"),
			"For example: perfrig symfs create --from build");
	TRY(options_choose("action", operands->words[0], names, &action));
	return actions[action](request);
}

static struct error *run_symfs(const struct command *command, int argc, char **argv)
{
	struct symfs_request request = { .directory = "perf-out/symfs" };
	const struct option_spec specs[] = {
		OPTION(STRING, 0, "symfs", &request.directory, "DIR",
		       "the symfs (default: perf-out/symfs)"),
		OPTION(REPEATED, 0, "from", &request.sources, "DIR[:DEVICE_DIR]",
		       "a build tree, sysroot or file to take binaries and debug files from"),
		OPTION(REPEATED, 0, "program", &request.programs, "FILE",
		       "a program or library that is deployed to the device"),
		OPTION(STRING, 0, "vmlinux", &request.vmlinux, "FILE", "the device's kernel"),
		OPTION(REPEATED, 'i', "input", &request.recordings, "FILE",
		       "a recording to serve, to show the status of, or to keep builds for"),
		DEVICE_OPTIONS(&request.device),
		FORMAT_OPTION(&request.format),
		END_OF_OPTIONS,
	};
	struct operands operands = { 0 };
	struct error *error = options_parse(command, specs, argc, argv, &operands);

	if (!error)
		error = run_action(&request, &operands);
	vector_release(&request.sources);
	vector_release(&request.programs);
	vector_release(&request.recordings);
	return error;
}

const struct command symfs_command = {
	.name = "symfs",
	.summary = "Gather the files that name a device's samples",
	.operands = "create|clean|status|prune",
	.example = "perfrig symfs create --from build --device ssh://board -i perf-out/perf.data",
	.run = run_symfs,
};
