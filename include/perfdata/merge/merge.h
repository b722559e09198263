/* Joins recordings that perfrig made separately into one. */
#pragma once

#include "base/error.h"

#define MERGE_MAX_INPUTS 64

/* The output is replaced whole or not at all. Whatever cannot be kept is said on standard error. */
MUST_CHECK struct error *merge_recordings(const char *const *paths, size_t count,
					  const char *output_path);
