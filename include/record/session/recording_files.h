/* The sink that stores a session: one file, or one for each capture of the flight recorder. */
#pragma once

#include "record/session/session.h"

struct recording_files;

bool recording_files_is_standard_output(const char *path);
/* The path of capture `number`, which counts from 1. The caller frees it. */
NEVER_NULL char *recording_files_path(const char *path, uint64_t number);

/*
 * Fails if `path` cannot be written. "-" is standard output, and `zstd_level` of 0 is no
 * compression. Captures after the first get a number, as in perf-2.data. Both `options` and `path`
 * must outlive the result.
 */
MUST_CHECK struct error *recording_files_open(const struct session_options *options,
					      const char *path, int zstd_level,
					      struct recording_files **files);
struct session_sink recording_files_sink(struct recording_files *files);
/*
 * Takes the session's error, if any, and gives it back. Without one, this completes the file that
 * is open and says what it holds. Whatever arrived before an error stays in the file.
 */
MUST_CHECK struct error *recording_files_finish(struct recording_files *files, struct error *error,
						const struct session_status *status);

void recording_files_destroy(struct recording_files *files);
DEFINE_AUTO(recording_files)
