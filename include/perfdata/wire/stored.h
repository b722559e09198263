/*
 * What a detached agent keeps on its device, and how it tells the host of it. It needs libc alone.
 *
 * A stored file is STORED_MAGIC, a little-endian u32 version, and then the frames of one recording
 * or capture, as on the link. It is whole if it has a FRAME_END.
 */
#pragma once

#include "base/buffer.h"

#define STORED_MAGIC "PERFRIGSTORE"
#define STORED_VERSION 1
#define STORED_EXTENSION ".perfrig"

enum {
	STORED_MAGIC_SIZE = sizeof(STORED_MAGIC) - 1,
	STORED_START_SIZE = STORED_MAGIC_SIZE + 4,
};

/* A request's `store_action`. The last two act on its `stored_paths`. */
enum store_action {
	STORE_LIST,   /* answers with one entry in each FRAME_STORE */
	STORE_STOP,   /* ends every recording, and then lists */
	STORE_SEND,   /* answers with the file's bytes */
	STORE_REMOVE, /* leaves alone what is still being written */
};

/* From the best place for a store to the worst. */
enum store_medium {
	MEDIUM_DISK,
	MEDIUM_UNKNOWN,
	MEDIUM_RAM,
};

/* A recording has an entry while it runs, and one for each file. It travels in this order. */
struct store_entry {
	bool is_file; /* u8 */
	uint8_t medium;
	uint32_t pid;	 /* of the agent that still writes it, or 0 */
	uint32_t serial; /* higher for a later recording in the same place */
	uint64_t size;
	const char *path;
	const char *command_line; /* "" for a file */
};
