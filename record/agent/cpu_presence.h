/* Notices when a CPU goes offline or comes back, however briefly. */
#pragma once

#include "perfdata/wire/request.h"

struct cpu_presence {
	uint32_t cpu;
	bool is_online;
	bool has_left; /* since the recording began */
	bool has_sentinel;
	int sentinel; /* -1 while the CPU is offline */
	uint64_t looked_ns, sentinel_ns, softirqs;
};

/* What happened since the last look. Several may hold. Times are on CLOCK_MONOTONIC. */
struct cpu_news {
	bool has_left;
	bool has_returned;   /* Its system-wide events are dead, and must be opened again. */
	bool has_run_unseen; /* It may have run tasks at any time since `unseen_since_ns`. */
	uint64_t unseen_since_ns;
};

/*
 * Call this before opening the CPU's own events. It needs the right to profile the whole system.
 * Without it, a look misses a CPU that has left and returned since the last one.
 */
void cpu_presence_watch_closely(struct cpu_presence *presence);
/* `online` is the kernel's list. It is not needed for a CPU that is watched closely. */
struct cpu_news cpu_presence_look(struct cpu_presence *presence, const id_list *online);
void cpu_presence_release(struct cpu_presence *presence);
