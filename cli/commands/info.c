#include "../options.h"
#include "base/output.h"
#include "report/view/info_view.h"
#include "workflow/default_input.h"

static struct error *run(const struct command *command, int argc, char **argv)
{
	const char *input = NULL;
	enum table_format format = TABLE_TEXT;
	bool is_strict = false;
	const struct option_spec specs[] = {
		OPTION(STRING, 'i', "input", &input, "FILE",
		       "the recording (perf.data or perf-out/perf.data), or - for standard input"),
		FORMAT_OPTION(&format),
		OPTION(FLAG, 0, "strict", &is_strict, NULL,
		       "exit with status 3 if the recording is cut or damaged"),
		END_OF_OPTIONS,
	};
	AUTO(recording) *recording = NULL;
	AUTO_OUTPUT output = { 0 };

	TRY(options_parse(command, specs, argc, argv, NULL));
	TRY(recording_open(input ?: default_input_find().recording, &recording));
	TRY(output_open(NULL, &output));
	TRY(info_view_print(recording, format, output.stream));
	TRY(output_commit(&output));
	if (recording_warn(recording) && is_strict)
		return error_of_kind(ERROR_GATE, "--strict: the recording is cut or damaged");
	return NULL;
}

const struct command info_command = {
	.name = "info",
	.summary = "Show a recording's header, events, counts and build-ids",
	.example = "perfrig info -i perf.data",
	.run = run,
};
