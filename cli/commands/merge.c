#include "perfdata/merge/merge.h"

#include "../options.h"

static struct error *run_merge(const struct command *command, int argc, char **argv)
{
	struct operands files = { 0 };
	const char *path = NULL;
	const struct option_spec specs[] = {
		OPTION(STRING, 'o', "output", &path, "FILE", "where to write the joined recording"),
		END_OF_OPTIONS,
	};

	TRY(options_parse(command, specs, argc, argv, &files));
	if (!files.count || !path)
		return error_advise(error_usage("merge needs recordings, and -o FILE"),
				    "For example: %s", command->example);
	return merge_recordings((const char *const *)files.words, files.count, path);
}

const struct command merge_command = {
	.name = "merge",
	.summary = "Join recordings that were made separately",
	.operands = "FILE...",
	.example = "perfrig merge camera.data encoder.data -o both.data",
	.run = run_merge,
};
