/* What only the host knows of a recording. It needs libc alone. */
#pragma once

#include "base/buffer.h"

struct recording_origin {
	const char *const *words; /* what the user typed */
	size_t word_count;
	const char *device;
	const char *programs; /* for recording_info.programs; or NULL */
};

/* Appends the words as a shell would read them. */
void origin_append_command_line(const struct recording_origin *origin, struct buffer *line);
/* Appends the records that follow the agent's `header`, in its byte order. */
void origin_append_records(const struct recording_origin *origin, struct bytes header,
			   struct buffer *records);
