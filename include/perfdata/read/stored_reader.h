/* Turns the untrusted bytes of a detached agent's file into a pipe-mode perf.data. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct stored_reader;

struct stored_outcome {
	bool has_recording; /* Its header was there. */
	bool is_whole;
	bool is_damaged; /* before its last intact frame */
};

/* Whether a file that starts so is one of these. */
bool stored_file_starts_with(struct bytes start);

struct stored_reader *stored_reader_create(void);
/*
 * Uses up `input`, which may be cut anywhere, until it has whole records to give. They are empty
 * once it is used up, and hold until the next call.
 */
MUST_CHECK struct error *stored_reader_next(struct stored_reader *reader, struct bytes *input,
					    struct bytes *records);
/* After the last input: gives the records that say what is missing, if anything is. */
struct bytes stored_reader_end(struct stored_reader *reader);
struct stored_outcome stored_reader_outcome(const struct stored_reader *reader);

/* Prints the agent's warnings. `in_full` adds its notes, and what the command printed. */
void stored_reader_tell(const struct stored_reader *reader, bool in_full);

void stored_reader_destroy(struct stored_reader *reader);
DEFINE_AUTO(stored_reader)
