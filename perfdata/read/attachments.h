/* Tables of build-ids and symbols, which are handed out one event at a time. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/cursor.h"
#include "perfdata/read/recording.h"

enum attachment_kind {
	ATTACHMENT_BUILD_IDS,
	ATTACHMENT_SIMPLEPERF_FILES,
	ATTACHMENT_SIMPLEPERF_PROTOBUF_FILES,
	ATTACHMENT_KALLSYMS,
	ATTACHMENT_EMBEDDED_FILES, /* whole ELF files, end to end */
};

struct attachment {
	enum attachment_kind kind;
	void *storage;
	struct cursor rest;
};

/* What a symbols event points to. */
struct symbol_storage {
	VECTOR(struct recorded_symbol) symbols;
	struct arena names;
};

struct attachments {
	VECTOR(struct attachment) waiting;
	size_t current;
	bool big_endian;
	struct symbol_storage storage;
	struct buffer embedded_list; /* their paths and sizes */
	struct cursor unread_embedded;
};

/* Copies the bytes. */
void attachments_add(struct attachments *attachments, enum attachment_kind kind,
		     struct bytes bytes);
void attachments_list_embedded_files(struct attachments *attachments, struct bytes list);
bool attachments_next(struct attachments *attachments, struct recording_health *health,
		      struct event *event);
void attachments_release(struct attachments *attachments);
