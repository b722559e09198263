/* FRAME_TASK_TIMES: the CPU times in /proc, as the agent reads them for `perfrig cpu`. */
#pragma once

#include "base/cursor.h"
#include "perfdata/wire/writer_fields.h"

/* A frame is this heading, and then tasks. One look at /proc may take several frames. */
struct task_times_heading {
	uint64_t elapsed_ns;
	uint32_t ticks_per_second;
	bool ends_look;
};

struct cpu_ticks {
	uint64_t user, system;
};

struct task_times {
	uint32_t pid, parent_pid;
	uint32_t tid;			/* 0 for a whole process, which comes before its threads */
	uint64_t start_ticks;		/* tells apart two tasks that had one id */
	struct cpu_ticks own, children; /* The children are those that it has waited for. */
	const char *comm;
};

void task_times_put_heading(struct field_writer out, const struct task_times_heading *heading);
void task_times_put(struct field_writer out, const struct task_times *task);
struct task_times_heading task_times_read_heading(struct cursor *cursor);
/* Returns false at the end. The name borrows the frame. */
bool task_times_read(struct cursor *cursor, struct task_times *task);
