/*
 * The tasks that were alive at one moment, with their names and mappings. It is built from the
 * records that leave the flight recorder's window, and stands in for them at the start of a
 * capture.
 */
#pragma once

#include "base/hash_map.h"
#include "records.h"

/* Set the first member, and leave the rest zero. */
struct census {
	bool has_ids; /* as in `struct records` */

	struct hash_map threads, processes; /* by id */
	struct buffer waiting;		    /* records from after that moment */
	bool has_target, target_lacks_heirs;
	size_t size, pruned_size; /* in bytes */
};

/* Ignores records that are about neither tasks nor code. */
void census_add(struct census *census, const struct record_header *record);
/* Takes the words of FACT_TARGET, so that the target's heirs are followed. */
void census_set_target(struct census *census, const char *words);
/* Moves the moment on. Every record from before it must have been added. */
void census_advance(struct census *census, uint64_t time_ns);
bool census_has_process(struct census *census, uint32_t pid);
/* Describes the tasks as if a recording began at that moment. */
void census_put(struct census *census, struct records *records);
void census_release(struct census *census);
