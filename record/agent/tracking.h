/* Empties the rings of tasks and mappings, and notices when they have overflowed. */
#pragma once

#include "doubts.h"
#include "family.h"
#include "privileged.h"
#include "sampler.h"

struct mapping_change {
	uint32_t pid;
	uint64_t time_ns, runtime_addr, size;
};

/* Set the first three members, and leave the rest zero. */
struct tracking {
	struct sampler *sampler;
	struct mmap_writer mmaps;
	struct doubts doubts;
	struct privileged privileged;
	struct family family;

	struct buffer scratch;
	uint64_t lost_records, overflows;
	uint64_t nudged_ns;
	bool keeps_changes;
	VECTOR(struct mapping_change) changes; /* to code */
};

/* Takes all that the rings hold now. */
void tracking_catch_up(struct tracking *tracking);
/* The time on the samples' clock, or 0 if it cannot be had now. */
uint64_t tracking_now_ns(struct tracking *tracking);
void tracking_release(struct tracking *tracking);
