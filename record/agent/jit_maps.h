/* Carries the /tmp/perf-PID.map files of sampled processes as they grow, with each part's time. */
#pragma once

#include "base/hash_map.h"
#include "records.h"

/* Set the first member, and leave the rest zero. */
struct jit_maps {
	bool times_are_monotonic;

	struct hash_map process_by_pid; /* the number is an index of `processes` */
	VECTOR(struct jit_process) processes;
	size_t held_directories, count_after_pruning;
	uint64_t searched_ns;
};

/* The process has mapped memory for generated code, or already had it as the recording began. */
void jit_maps_expect(struct jit_maps *maps, uint32_t pid, bool was_running);
void jit_maps_hit(struct jit_maps *maps, uint32_t pid);
/*
 * Notes the lines that are new. Call it in each round before the samples are sent, so that the host
 * has the lines first. The last call waits for the link.
 */
void jit_maps_work(struct jit_maps *maps, struct records *records, bool is_last);
void jit_maps_release(struct jit_maps *maps);
