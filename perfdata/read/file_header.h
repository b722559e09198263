/* The start of a recording, and the tables that an ordinary file's header points to. */
#pragma once

#include "metadata.h"

#define FILE_START_SIZE 16

/* Reads the magic and the byte order. A pipe-mode recording has no more header than this. */
MUST_CHECK struct error *file_start_read(struct bytes start, struct metadata *metadata,
					 bool *is_pipe_mode);

struct file_section {
	uint64_t offset, size;
};

/* Reads the sources and features, and finds where the records really are. */
MUST_CHECK struct error *file_header_read(int fd, uint64_t file_size, struct metadata *metadata,
					  struct file_section *data);
