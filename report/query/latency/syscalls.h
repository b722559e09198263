/* Pairs each thread's entries into system calls with their exits, and names the calls. */
#pragma once

#include "delays.h"

enum call_edge {
	EDGE_NONE,
	EDGE_ENTRY,
	EDGE_EXIT,
};

/* For raw_syscalls:sys_enter and sys_exit, and for the tracepoints of single calls. */
enum call_edge source_call_edge(const struct event_source *source);

/* All zeros is a start. */
struct syscalls {
	VECTOR(struct call_role) roles; /* by source */
	VECTOR(struct open_call) calls; /* by life */
	struct hash_map names;		/* by table and number */
	struct string_table strings;
	uint64_t unplaced_count;
};

/* Takes any event, before the tasks do. Returns whether it was an entry or an exit. */
bool syscalls_apply(struct syscalls *syscalls, const struct profile *profile,
		    const struct event *event, struct delays *delays);
/* Adds the calls that had not returned by this time. */
void syscalls_finish(struct syscalls *syscalls, uint64_t end_ns, struct delays *delays);

void syscalls_release(struct syscalls *syscalls);
