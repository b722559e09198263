/* Writes one recording's files into a store, within its limits, and keeps them synced. */
#pragma once

#include "perfdata/wire/request.h"
#include "perfdata/wire/stream.h"
#include "store.h"

/* All zeros is closed. */
struct store_writer {
	struct store store;
	char *id;
	int running_fd, fd; /* `fd` is -1 between files */
	uint32_t file_count;
	struct buffer unwritten; /* whole frames */
	uint64_t limit, used;	 /* bytes in the whole store */
	uint64_t margin;	 /* Once less room is left, the recording should end. */
	uint64_t sync_ns;	 /* when the next sync is due, or 0 */
	char *stop_reason;	 /* set once the recording should end */
	bool is_full;		 /* Nothing more is written. */
	bool has_lost_file;
};

/* Chooses the store, and shows there that a recording runs. Close it after an error too. */
MUST_CHECK struct error *store_writer_open(struct store_writer *writer,
					   const struct request *request, const char *command_line);
/* The most that this recording can store from now on. */
uint64_t store_writer_room(const struct store_writer *writer);

/* These report trouble in `stop_reason`, and in the file itself where they can. */
void store_writer_start_file(struct store_writer *writer);
/* Between files, a frame is dropped. */
void store_writer_put(struct store_writer *writer, enum frame_kind kind, struct bytes payload);
/* Writes what was put, and syncs it when that is due. */
void store_writer_flush(struct store_writer *writer);
void store_writer_end_file(struct store_writer *writer);
/* Removes the file that is open, as for a recording that never started. */
void store_writer_discard(struct store_writer *writer);

void store_writer_close(struct store_writer *writer);
