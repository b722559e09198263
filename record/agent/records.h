/* The records on their way to the host. */
#pragma once

#include "perf_abi.h"
#include "perfdata/wire/notes_writer.h"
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
	bool has_ids; /* There is more than one source. */
};

void records_init(struct records *records, bool has_ids);
/* Ends a record that was started in `timed`. */
void records_end(struct records *records, size_t start, const struct origin *origin);
/* For `runtime_addr`, see packer_add_sample. */
void records_add_sample(struct records *records, const struct record_header *sample, uint32_t tid,
			uint64_t runtime_addr);
/* `mode` is MISC_KERNEL or MISC_USER. */
void records_add_build_id(struct records *records, uint16_t mode, const char *path,
			  const struct build_id *id);

/* Ends the last round, and sends the timed records as the start of the next. */
void records_start_round(struct records *records);
/* Sends the timed records alone. */
void records_send(struct records *records);
void records_release(struct records *records);
