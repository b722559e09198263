/* All that a recording says about itself, in its header's features or in records. */
#pragma once

#include "attachments.h"
#include "base/buffer.h"
#include "sources.h"

enum feature {
	FEATURE_ID_TRACING_DATA = 1,
	FEATURE_ID_BUILD_ID = 2,
	FEATURE_ID_HOSTNAME = 3,
	FEATURE_ID_OS_RELEASE = 4,
	FEATURE_ID_VERSION = 5,
	FEATURE_ID_ARCH = 6,
	FEATURE_ID_CPU_COUNT = 7,
	FEATURE_ID_CPU_DESCRIPTION = 8,
	FEATURE_ID_COMMAND_LINE = 11,
	FEATURE_ID_EVENT_DESCRIPTIONS = 12,
	FEATURE_ID_DIRECTORY = 24,
	FEATURE_ID_CLOCK_DATA = 29,
	FEATURE_ID_LAST_OF_PERF = 33,
	FEATURE_ID_SIMPLEPERF_FILES = 128,
	FEATURE_ID_SIMPLEPERF_META_INFO = 129,
	FEATURE_ID_SIMPLEPERF_EMBEDDED_LIST = 130,
	FEATURE_ID_SIMPLEPERF_EMBEDDED_FILES = 131,
	FEATURE_ID_SIMPLEPERF_PROTOBUF_FILES = 132,
	FEATURE_ID_LAST_OF_SIMPLEPERF = 134,
};

struct metadata {
	struct recording_info info;
	struct recording_health health;
	struct sources sources;
	struct attachments attachments;
	struct string_table strings;
	bool has_data_files; /* It is the header of a directory. */

	const char *simpleperf_event_types;
	bool simpleperf_traces_off_cpu;
	struct buffer split_record;

	/* Two accounts of the same loss: as it happened, and each counter's total at the end. */
	uint64_t lost_in_rings, lost_by_counters;
};

void metadata_init(struct metadata *metadata);
void metadata_set_byte_order(struct metadata *metadata, bool big_endian);

/* Whether metadata_read_feature needs this feature's contents. */
bool feature_has_use(uint64_t feature);
void metadata_read_feature(struct metadata *metadata, uint64_t feature, struct bytes contents);

/* Takes any record that is no event. */
MUST_CHECK struct error *metadata_read_record(struct metadata *metadata,
					      const struct record *record);
void metadata_release(struct metadata *metadata);
