/* Tables of build-ids and symbols, which are handed out one event at a time. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "perfdata/read/recording.h"

enum attachment_kind {
	ATTACHMENT_BUILD_IDS,
	ATTACHMENT_SIMPLEPERF_FILES,
	ATTACHMENT_SIMPLEPERF_PROTOBUF_FILES,
	ATTACHMENT_KALLSYMS,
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
};

/* Copies the bytes. */
void attachments_add(struct attachments *attachments, enum attachment_kind kind,
		     struct bytes bytes);
bool attachments_next(struct attachments *attachments, struct recording_health *health,
		      struct event *event);
void attachments_release(struct attachments *attachments);
