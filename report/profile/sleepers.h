/*
 * Makes stacks from what the agent read in /proc of sleeping threads. The program's part is unwound
 * like a sample with two registers. The kernel's part comes as names, with no addresses.
 */
#pragma once

#include "base/hash_map.h"
#include "report/profile/profile.h"

/* A frame of the profile that stands for a name, until the recording's own symbols are known. */
struct named_kernel_frame {
	uint32_t frame;
	struct recorded_symbol place;
};

/* All zeros has none. */
struct sleepers {
	VECTOR(struct event) notes; /* They are read ahead of the events around them. */
	size_t taken;
	struct arena storage;
	VECTOR(struct named_kernel_frame) kernel_frames;
	struct hash_map frame_numbers, stack_numbers;
	uint64_t register_values[2];
};

/* Copies an EVENT_BLOCKED. */
void sleepers_keep(struct sleepers *sleepers, const struct event *note);
/* The next note up to this time, or NULL. It holds until another is kept. */
const struct event *sleepers_take_due(struct sleepers *sleepers, uint64_t time_ns);

/* The program's part of a note, as a sample of `source`. It holds until the next call. */
struct event sleepers_make_sample(struct sleepers *sleepers, const struct recording_info *info,
				  const struct event *note, uint32_t source);
/* Adds the kernel's part of a note to the stack of that sample, or to a root if there is none. */
uint32_t sleepers_add_kernel_frames(struct sleepers *sleepers, struct profile *profile,
				    const struct blocked_event *blocked, uint32_t stack);
/* After the last event: moves those frames into the functions that samples know by their names. */
void sleepers_place_kernel_frames(const struct sleepers *sleepers, struct profile *profile);

void sleepers_release(struct sleepers *sleepers);
