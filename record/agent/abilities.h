/* What this kernel lets this user do. Each is tried, since version numbers say little. */
#pragma once

#include <sys/utsname.h>

#include "arch/descriptor.h"
#include "base/error.h"
#include "perf_abi.h"

struct abilities {
	struct utsname names;
	int errnum; /* why not even the user's own code can be sampled, or 0 */
	bool kernel_samples, whole_system;
	bool sample_id_all, mmap2, comm_exec, monotonic_clock, mmap_build_ids, context_switches;
	bool kernel_symbols; /* records of BPF programs as they load */
	bool stack_copies, chain_exclusion, loss_counts;
	const struct architecture *architecture; /* the kernel's */
};

void abilities_probe(struct abilities *can);
/* Prints KEY=VALUE lines. */
void abilities_print(const struct abilities *can);

/* Like perf_event_open. */
int event_open(const struct attributes *attributes, int tid, int cpu);
/* `leader` is the group's first event, or -1. */
int event_open_in_group(const struct attributes *attributes, int tid, int cpu, int leader);
/*
 * Closing the last event of a tracepoint takes tens of milliseconds. While the descriptor that this
 * gives is open, no other is the last. It may be -1.
 */
int event_hold(const struct attributes *attributes);
/* Opens and closes the event. Returns 0, or why it failed. */
int event_try(const struct attributes *attributes, int tid, int cpu);
