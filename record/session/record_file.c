/* Joins a session to its files. */
#include "record/session/record_file.h"

#include "record/session/recording_files.h"

struct error *record_to_file(const struct device_options *device_options,
			     const struct session_options *given, const char *path, int zstd_level)
{
	struct session_options options = *given;
	AUTO(recording_files) *files = NULL;
	AUTO(device) *device = NULL;
	AUTO(session) *session = NULL;

	if (recording_files_is_standard_output(path))
		path = "-";
	options.keeps_stdout = strcmp(path, "-") == 0;
	if (options.keeps_stdout && options.request.captures > 1)
		return error_usage(
			"each capture needs a file, so they cannot go to standard output");
	TRY(recording_files_open(&options, path, zstd_level, &files));
	TRY(device_open(device_options, &device));
	TRY(session_start(device, &options, recording_files_sink(files), &session));
	return recording_files_finish(files, session_run(session), session_status(session));
}
