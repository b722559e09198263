/* The records on their way to the host. */
#pragma once

#include "perf_abi.h"
#include "perfdata/wire/notes_writer.h"
#include "perfdata/wire/stream.h"
#include "perfdata/wire/stream_packing.h"

/* Who did something, when and where: what ends each of the kernel's records. */
struct origin {
	uint32_t pid, tid, cpu;
	uint64_t time_ns; /* 0 for what was so before the recording */
};

struct records {
	struct packer packer; /* samples, and the records between them; it precedes `timed` */
	struct buffer timed;  /* the kernel's records, and ours in their image */
	/* Notes and build-ids, which go out between rounds, ahead of the records that need them. */
	struct buffer untimed;
	struct note_writer notes;
	bool has_ids;	       /* There is more than one source. */
	struct window *window; /* If set, it takes the frames instead of the link. */
};

/* For whole records that the agent has checked or made. */
#define records_for_each(record, bytes_)                                                           \
	for (const struct record_header *record = (const void *)(bytes_).data;                     \
	     (const uint8_t *)record < (bytes_).data + (bytes_).size;                              \
	     record = (const void *)((const uint8_t *)record + record->size))

void records_init(struct records *records, bool has_ids);
/* Ends a record that was started in `timed`. */
void records_end(struct records *records, size_t start, const struct origin *origin);
/* A thread that was there before the recording. Its process's mappings must follow. */
void records_add_old_thread(struct records *records, const struct origin *origin, uint32_t parent);
void records_add_name(struct records *records, const struct origin *origin, const char *name);
/* For `runtime_addr`, see packer_add_sample. */
void records_add_sample(struct records *records, const struct record_header *sample, uint32_t tid,
			uint64_t runtime_addr);
/* `mode` is MISC_KERNEL or MISC_USER. */
void records_add_build_id(struct records *records, uint16_t mode, const char *path,
			  const struct build_id *id);

void records_send_frame(struct records *records, enum frame_kind kind, struct bytes payload);
/* Ends the last round, and sends the timed records as the start of the next. */
void records_start_round(struct records *records);
/* Sends the timed records alone. */
void records_send(struct records *records);
/* Sends all that waits, within the round. */
void records_flush(struct records *records);
void records_release(struct records *records);
