/* The records that made tasks what they are, without those that no later sample can depend on. */
#pragma once

#include "base/buffer.h"
#include "base/hash_map.h"
#include "perfdata/record_header.h"

/* All zeros is an empty history of a little-endian recording. */
struct task_history {
	struct buffer records;
	size_t pruned_size;
	uint64_t sample_type; /* It lays out the fields that end each record. */
	bool big_endian;
};

/* Ignores records that are about neither tasks nor mappings. */
void task_history_add(struct task_history *history, const struct record *record);

/* Says whether enough was added since the last pruning to pay for another. */
bool task_history_has_doubled(const struct task_history *history);
/* Adds an entry to `pids`, with a subkey of 0, for each process of which a record is left. */
void task_history_prune(struct task_history *history, struct hash_map *pids);
