/* What a capture still needs of the records that have left the flight recorder's window. */
#pragma once

#include "census.h"

/* Set `census` as it asks, and leave the rest zero. */
struct past {
	struct census census;
	struct buffer notes; /* about the machine, files and kernel names */
	struct buffer build_ids;
	VECTOR(struct jit_part *) jit_parts; /* oldest first */
	size_t jit_size;
	bool lacks_jit_names;
	struct hash_map losses; /* by fact: the total so far */
};

/* Takes whole records. */
void past_add(struct past *past, struct bytes records);
/* All that came before this time has been added. The oldest JIT names go, beyond `jit_limit` bytes.
 */
void past_advance(struct past *past, uint64_t time_ns, size_t jit_limit);
size_t past_size(const struct past *past);

/* Sends what makes the later records a whole recording. */
void past_put(struct past *past, struct records *records);
/* Notes count losses from the agent's start. This leaves those of the past out of later records. */
void past_discount_losses(struct past *past, struct buffer *records);
void past_release(struct past *past);
