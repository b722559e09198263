/* A result on its way to standard output, or to a file that is replaced whole or not at all. */
#pragma once

#include <stdio.h>

#include "base/error.h"

struct output {
	FILE *stream; /* Write freely: output_commit reports any failure. */
	char *path, *temporary_path;
};

/* NULL or "-" is standard output. A device or a pipe is written in place. */
MUST_CHECK struct error *output_open(const char *path, struct output *output);
MUST_CHECK struct error *output_commit(struct output *output);
/* Flushes it. A reader that has seen enough, such as head, is no failure, but leaves ferror set. */
MUST_CHECK struct error *output_flush_standard(void);
/* Without a commit, this leaves the old file as it was. So does a signal. */
void output_release(struct output *output);
#define AUTO_OUTPUT CLEANUP(output_release) struct output
