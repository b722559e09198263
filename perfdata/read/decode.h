/* Turns one of the kernel's records into an event. */
#pragma once

#include "sources.h"

/* The counters that came with a sample (PERF_SAMPLE_READ). */
struct counter_values {
	struct cursor values;
	size_t count;
	size_t gap_before_id, gap_after_id;
};

struct decoder {
	struct sources *sources;
	struct counter_values counters; /* of the last sample */
	bool is_deferred; /* The last sample's callers come later, in a record with this cookie. */
	uint64_t cookie;
	VECTOR(uint64_t) calls; /* the last sample's chain, if it was made from branches */
	/* Only a file of the other byte order needs copies. */
	VECTOR(uint64_t) chain;
	uint64_t registers[64];
};

enum decode_result {
	DECODE_EVENT,
	DECODE_NOTHING, /* It is sound, but no event. */
	DECODE_DAMAGED,
};

/* The event borrows from the record, and from the decoder until its next use. */
enum decode_result decode_record(struct decoder *decoder, const struct record *record,
				 struct event *event);

static inline bool record_type_is_event(uint32_t type)
{
	const uint32_t types = 1 << PERF_RECORD_SAMPLE | 1 << PERF_RECORD_MMAP |
			       1 << PERF_RECORD_MMAP2 | 1 << PERF_RECORD_COMM |
			       1 << PERF_RECORD_FORK | 1 << PERF_RECORD_EXIT |
			       1 << PERF_RECORD_SWITCH | 1 << PERF_RECORD_SWITCH_CPU_WIDE |
			       1 << PERF_RECORD_KSYMBOL | 1 << TYPE_DEFERRED_CHAIN;

	return type < 32 && types >> type & 1;
}

void decoder_release(struct decoder *decoder);
