/* Who used the CPU, from repeated looks at /proc. All zeros is a start. */
#pragma once

#include "base/hash_map.h"
#include "base/string_table.h"
#include "perfdata/wire/task_times.h"

struct task_use {
	struct task_times last; /* as it was at its latest look */
	struct cpu_ticks own;
	uint64_t last_look;

	/* The rest is for processes. */
	struct cpu_ticks unseen; /* what its children used that no look saw before they ended */
	struct cpu_ticks threads_seen, children_growth;
	/* Time of ended children that is counted already, and that the kernel will add to ours. */
	struct cpu_ticks credit, old_credit;
};

struct cpu_use {
	VECTOR(struct task_use) tasks; /* Processes have a tid of 0. */
	uint64_t start_ns, end_ns;
	uint32_t ticks_per_second;
	bool has_threads;

	uint64_t looks;
	struct hash_map by_identity, process_by_pid;
	struct string_table names;
};

/* Takes a FRAME_TASK_TIMES. Returns whether it completes a look. */
bool cpu_use_feed(struct cpu_use *use, struct bytes frame);

struct task_share {
	struct cpu_ticks all;
	struct cpu_ticks unseen; /* the part that ended children and threads used between looks */
};

/* Among threads, the main one stands for what was unseen in its process. */
struct task_share cpu_use_share(struct cpu_use *use, const struct task_use *task);

/* Counts afresh from the latest look, and forgets the tasks that have ended. */
void cpu_use_restart(struct cpu_use *use);
void cpu_use_release(struct cpu_use *use);
