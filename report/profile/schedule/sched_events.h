/* Turns the samples of the scheduler's tracepoints into moves of threads. */
#pragma once

#include "perfdata/read/recording.h"
#include "turns.h"

enum sched_role {
	SCHED_NONE,
	SCHED_SWITCH,
	SCHED_WAKING,
	SCHED_LATE_WAKING, /* sched_wakeup, in a recording with no sched_waking */
	SCHED_ENQUEUE,
	SCHED_MIGRATE,
	SCHED_RUNTIME,
};

struct thread_fields {
	const struct tracepoint_field *tid, *comm, *priority;
};

struct sched_format {
	enum sched_role role;
	const struct tracepoint_field *flags, *current_tid;
	struct thread_fields subject, next;
	const struct tracepoint_field *state, *from_cpu, *to_cpu, *runtime;
};

struct sched_format sched_format_find(const struct recording_info *info, uint32_t source);

bool sched_event_needs_place(const struct sched_format *format, const struct event *event);

/* `track` and `place` are those of the sample itself. */
void sched_event_apply(struct turn_keeper *keeper, const struct sched_format *format,
		       const struct event *event, uint32_t track, uint32_t place);
