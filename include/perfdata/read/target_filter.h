/* Tells the target's events from the rest, in a recording that `--trace` widened to the system. */
#pragma once

#include "base/hash_map.h"
#include "perfdata/event.h"

/* All zeros is a start. */
struct target_filter {
	bool has_read_target;
	struct hash_map members; /* by id and kind of id; the number is 0 for one that has left */
};

/* `target` is recording_info.target. It must be given every event, in the reader's order. */
bool target_filter_passes(struct target_filter *filter, const char *target,
			  const struct event *event);
void target_filter_release(struct target_filter *filter);
