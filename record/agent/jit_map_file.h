/* Finds and opens one process's perf-PID.map, under its own root and its innermost pid. */
#pragma once

#include <sys/stat.h>

#include "base/common.h"

/* Start with the pid, and a directory of -1. */
struct jit_map_file {
	uint32_t pid, inner_pid;
	int directory; /* the process's /tmp where it is not the agent's, which outlasts it; or -1
			*/
	bool has_other_tmp;
	uid_t owner;
	time_t start; /* on the wall clock */
};

/* Looks at the process anew; one that has ended keeps what was known. `may_hold` allows a
 * descriptor. */
void jit_map_file_locate(struct jit_map_file *file, bool may_hold);
/* -1 if there is no map, or it is not this process's. */
int jit_map_file_open(const struct jit_map_file *file, struct stat *status);
void jit_map_file_release(struct jit_map_file *file);
