/* Where a recording's bytes come from: a file, a pipe, a directory of files, or the caller. */
#pragma once

#include "input_file.h"
#include "metadata.h"
#include "stored_input.h"

struct inputs {
	struct metadata *metadata;
	struct chunk_pool pool;
	VECTOR(struct input_file *) files;
	uint64_t total_bytes; /* 0 if unknown */

	struct stored_input stored;

	struct buffer fed;
	size_t fed_taken;
	bool feed_has_ended;
};

/* Reads the header, and makes an input for each file. Errors do not name the path. */
MUST_CHECK struct error *inputs_open(struct inputs *inputs, const char *path);

void inputs_feed(struct inputs *inputs, struct bytes bytes);
/* Makes the input for fed bytes, once their header has come. */
MUST_CHECK struct error *inputs_open_fed(struct inputs *inputs);

uint64_t inputs_unread_bytes(const struct inputs *inputs);
void inputs_release(struct inputs *inputs);
