/* A detached agent's file, as the source of a window. */
#pragma once

#include "perfdata/read/stored_reader.h"

/* All zeros is none. */
struct stored_input {
	struct stored_reader *reader;
	int fd; /* borrowed */
	struct buffer block;
	struct bytes unread, records;
	bool has_ended;
	struct error *failure; /* why it ended early */
};

/* `start` is what has been read of the file. It is replaced by the start of the perf.data. */
MUST_CHECK struct error *stored_input_open(struct stored_input *input, int fd,
					   struct buffer *start);
/* Gives the next bytes of the perf.data, or 0 at its end. */
size_t stored_input_read(struct stored_input *input, void *into, size_t size);
void stored_input_release(struct stored_input *input);
