/*
 * Gives a new recording its path without harm to others. It is locked from the start, so that a
 * second recorder is refused. It has a name of its own until it holds records, so that a try that
 * stores nothing moves nothing.
 */
#pragma once

#include "base/error.h"

struct destination {
	char *interim_path; /* NULL once the recording has taken its path */
};

/* Makes the file, empty and for its owner alone. The lock lasts until `*fd` is closed. */
MUST_CHECK struct error *destination_claim(struct destination *destination, const char *path,
					   int *fd);
/*
 * Moves the file to `path`. What was there becomes PATH.old, unless it is unfinished and would
 * replace a finished recording: then it becomes PATH.unfinished.
 */
MUST_CHECK struct error *destination_take_path(struct destination *destination, const char *path);
/* Removes a file that never took its path. Call it before closing the file. */
void destination_release(struct destination *destination);
