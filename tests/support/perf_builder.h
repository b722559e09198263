/* Builds recordings in every layout that perf and simpleperf write. */
#pragma once

#include "perfdata/read/recording.h"
#include "perfdata/wire/writer_fields.h"

#define USUAL_FIELDS                                                                               \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_CPU |  \
	 PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN)
#define BUILT_CHAIN_BASE 0x401000 /* Entry N of a chain, after its mark, is this plus N. */
#define BUILT_ID_BASE 100	  /* Source N has the id of this plus N. */

struct perf_layout {
	bool big_endian, has_short_words, is_pipe_mode, has_old_magic;
	uint32_t compressed_type; /* 0, 81 or 83 */
	uint32_t attr_size;	  /* 0 for the host's */
};

struct perf_builder {
	struct perf_layout layout;
	VECTOR(struct event_source) sources; /* EVENT_DESC is written if the first has a name */
	struct buffer records;
	struct buffer features[256];
};

struct built_sample {
	uint32_t source, tid;
	uint64_t time_ns, runtime_addr, period;
	uint32_t chain_length, stack_size;
	uint64_t counts[2]; /* for PERF_SAMPLE_READ */
};

struct field_writer builder_records(struct perf_builder *builder);
struct field_writer builder_feature(struct perf_builder *builder, unsigned int feature);
/* Returns the attribute, which holds until the next source is added. */
struct perf_event_attr *builder_source(struct perf_builder *builder, const char *name,
				       uint64_t fields);
void builder_sample(struct perf_builder *builder, struct built_sample sample);
void builder_mmap(struct perf_builder *builder, uint16_t misc, uint64_t time_ns, const char *path);
void builder_comm(struct perf_builder *builder, uint32_t tid, uint64_t time_ns, const char *name);
void builder_round(struct perf_builder *builder);
/* Ends one of the kernel's records with the first source's trailer. */
void builder_end_record(struct perf_builder *builder, size_t start, uint32_t tid, uint64_t time_ns);
void builder_build_id(struct field_writer out, uint16_t misc, const char *path);

/* Two sources whose samples, on two CPUs, overlap in time across `rounds` rounds. */
void builder_typical(struct perf_builder *builder, unsigned int rounds, uint64_t seed);

void builder_finish(const struct perf_builder *builder, struct buffer *file);
void builder_release(struct perf_builder *builder);
#define AUTO_BUILDER CLEANUP(builder_release) struct perf_builder
