/* Ends a gap in the records of tasks and mappings, by reading the processes again from /proc. */
#pragma once

#include "tracking.h"

/*
 * Does nothing unless a gap is open, or a process has turned up whose start was lost in one. Call
 * it after a round has started, and before its samples. It waits for the link until the deadline.
 */
void rereading_run(struct tracking *tracking, uint64_t deadline_ns);
