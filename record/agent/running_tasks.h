/* What the kernel does not report: the tasks that were there before the recording. */
#pragma once

#include "base/arena.h"
#include "doubts.h"
#include "target.h"

/* Records the names and mappings that the target's tasks already have, as the kernel would have. */
void running_tasks_describe(const struct target *target, struct mmap_writer *mmaps,
			    struct doubts *doubts);

enum maps_result {
	MAPS_READ,
	MAPS_EMPTY,
	MAPS_REFUSED,
};

/* The mappings of one process that a recording can use. All zeros is an empty list. */
struct process_maps {
	VECTOR(struct mmap_record) records;
	struct arena paths;
};

enum maps_result process_maps_read(struct process_maps *maps, uint32_t pid);
void process_maps_release(struct process_maps *maps);

/* Records the present name of each of the process's threads. */
void running_tasks_put_names(struct records *records, uint32_t pid, uint64_t time_ns);
