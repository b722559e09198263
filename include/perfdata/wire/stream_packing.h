/*
 * The payload of FRAME_PACKED_RECORDS: records in which each sample is told by what changed.
 * It needs libc alone.
 *
 * Both ends keep the same memory of earlier samples, of a fixed size:
 *  - a mirror, in which each sample overwrites a place given by its thread and stack address;
 *  - a dictionary of recent words, by their hash;
 *  - the last word from each of a few regions of the address space.
 * Both clear it before every PACKING_RUN_LENGTH-th sample, so a lost frame costs only the samples
 * up to there.
 *
 * A payload is a u64, the number of samples packed before it, and then items. Each starts with a
 * LEB128 number: twice its size in bytes, plus 1 for a sample. Other records follow as they are.
 * A sample has its place in the mirror in LEB128, and for each 8 little-endian words of 8 bytes a
 * mask of those that differ from the mirror. After a mask of 0, a byte counts the further groups
 * that have no change. After any other comes a code for each word that differs:
 *
 *	00iiiiii iiiiiiii	entry i of the dictionary, low bits first
 *	01nnnnnn		the number n
 *	1rrrrlll, l + 1 bytes	the last word of region r, XOR these bytes
 */
#pragma once

#include "base/buffer.h"

enum {
	PACKING_RUN_LENGTH = 2048,
	PACKING_MAX_SAMPLE_SIZE = 0xfff8,
	/* A frame that would unpack to more is malformed. */
	PACKING_MAX_UNPACKED_SIZE = 1 << 20,
	PACKING_MAX_PLAIN_SIZE = 256 << 10,
};

struct packing_memory;

/* All zeros is a packer at the start of a stream. */
struct packer {
	struct buffer payload;
	size_t unpacked_size;
	uint64_t samples;
	struct packing_memory *memory;
};

/* Whole records: at most PACKING_MAX_PLAIN_SIZE bytes from one sample to the next. */
void packer_add_plain(struct packer *packer, struct bytes records);
/*
 * The sample's size is a multiple of 8. `runtime_addr` is where it would start if its stack copy
 * lay where it was taken from. That and `tid` affect only how small it gets.
 */
void packer_add_sample(struct packer *packer, struct bytes sample, uint32_t tid,
		       uint64_t runtime_addr);
/* Whether the payload must be sent before more is added. */
bool packer_is_full(const struct packer *packer);
/* Call it once the payload has been sent. */
void packer_start_frame(struct packer *packer);
void packer_release(struct packer *packer);

/* All zeros is an unpacker at the start of a stream. */
struct unpacker {
	struct buffer records;
	uint64_t samples;
	uint64_t missed_samples; /* in frames that never came, or told by what those held */
	bool is_out_of_step;
	struct packing_memory *memory;
};

/* Replaces `records` with those of an untrusted payload. Returns false if it is malformed. */
MUST_CHECK bool unpacker_read(struct unpacker *unpacker, struct bytes payload);
void unpacker_release(struct unpacker *unpacker);
