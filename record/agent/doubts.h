/*
 * Keeps samples from being named by mappings that may be out of date.
 *
 * Say a program unloads liba and loads libb at the same address, and the record of libb is lost.
 * The host would give libb's samples to liba. So from the first record that may be lost until the
 * processes have been read again from /proc, there is a gap. Each sample in it is preceded by a
 * mapping called MMAP_PATH_IN_DOUBT that covers its process. Any reader of perf.data then leaves
 * the sample unnamed. Two things are spared, because they cannot have changed:
 *  - a process that has had no page fault since its mappings were last read;
 *  - the program's own code, if it lies after the gap where it lay before.
 */
#pragma once

#include "base/hash_map.h"
#include "mmap_writer.h"
#include "proc.h"

/* Some records of tasks and mappings from this span are missing. */
struct gap {
	uint64_t since_ns, until_ns;
};

struct program_code {
	uint64_t runtime_addr, size, path_hash; /* The size is 0 if it is unknown. */
	uint64_t mapped_ns, proven_until_ns;
};

struct known_process {
	uint32_t pid;
	bool is_described; /* The recording has its start, or a reading of it from /proc. */
	bool is_gone;
	uint64_t born_ns, named_ns, mapped_ns; /* its latest fork, name and mapping */
	struct program_code program;

	uint64_t read_ns;
	bool has_activity;		 /* The reading was exact, so the next two count. */
	struct memory_activity activity; /* at that reading */
	uint64_t still_until_ns;	 /* It had not changed by then. */
};

/* Set the first member, and leave the rest zero. */
struct doubts {
	struct records *records;

	struct gap gap, earlier_gap;
	bool has_strangers; /* Some sampled process is not described. */
	struct hash_map process_by_pid;
	VECTOR(struct known_process) processes;
	size_t count_after_pruning;
};

/* Finds or adds the process, which holds until the next is added. */
struct known_process *doubts_process(struct doubts *doubts, uint32_t pid);
void doubts_see_fork(struct doubts *doubts, uint32_t pid, uint32_t parent_pid, uint64_t time_ns);
void doubts_see_name(struct doubts *doubts, uint32_t pid, bool is_exec, uint64_t time_ns);
void doubts_see_mapping(struct doubts *doubts, const struct mmap_record *map);
struct program_code program_code_of(const struct mmap_record *map);

/* Records of tasks and mappings may be missing from this time on. */
void doubts_open_gap(struct doubts *doubts, uint64_t since_ns);
static inline bool doubts_gap_is_open(const struct doubts *doubts)
{
	return doubts->gap.until_ns == UINT64_MAX;
}

/* Call this ahead of writing each sample. */
void doubts_cover_sample(struct doubts *doubts, const struct origin *sample);
/* Withdraws all that the process had mapped. `is_code` says whether it may still run there. */
void doubts_cover_process(struct doubts *doubts, uint32_t pid, uint64_t time_ns, bool is_code);

/* Forgets the processes that ended a while ago, if there are many. */
void doubts_prune(struct doubts *doubts);
void doubts_release(struct doubts *doubts);
