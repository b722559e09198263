/* A whole `perfrig record`, from opening the device to the finished file. */
#pragma once

#include "record/session/session.h"

/*
 * Records to `path` ("-" is standard output) until the session ends, and says what was written.
 * Whatever arrived before an error stays in the file. `zstd_level` of 0 is no compression.
 */
MUST_CHECK struct error *record_to_file(const struct device_options *device_options,
					const struct session_options *options, const char *path,
					int zstd_level);
