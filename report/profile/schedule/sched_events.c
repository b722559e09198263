/* Knows the fields of the scheduler's tracepoints. */
#include "sched_events.h"

/* In `common_flags`. */
enum {
	FLAG_HARD_IRQ = 0x08,
	FLAG_SOFT_IRQ = 0x10,
};

/* Above these bits of `prev_state` lies the mark of pre-emption, which has moved between kernels.
 */
#define SLEEPING_STATES 0xff
#define COMM_SIZE 64

static enum sched_role role_of(const struct recording_info *info, const char *name)
{
	static const struct {
		const char *name;
		enum sched_role role;
	} roles[] = {
		{ "sched:sched_switch", SCHED_SWITCH },
		{ "sched:sched_waking", SCHED_WAKING },
		{ "sched:sched_wakeup", SCHED_ENQUEUE },
		{ "sched:sched_wakeup_new", SCHED_ENQUEUE },
		{ "sched:sched_migrate_task", SCHED_MIGRATE },
		{ "sched:sched_stat_runtime", SCHED_RUNTIME },
	};

	if (strcmp(name, "sched:sched_wakeup") == 0 &&
	    recording_find_tracepoint(info, "sched:sched_waking") == EVENT_NO_ID)
		return SCHED_LATE_WAKING;
	for (size_t i = 0; i < ARRAY_SIZE(roles); i++)
		if (strcmp(name, roles[i].name) == 0)
			return roles[i].role;
	return SCHED_NONE;
}

static struct thread_fields find_thread(const struct tracepoint *tracepoint, const char *tid,
					const char *comm, const char *priority)
{
	return (struct thread_fields){ tracepoint_field(tracepoint, tid),
				       tracepoint_field(tracepoint, comm),
				       tracepoint_field(tracepoint, priority) };
}

struct sched_format sched_format_find(const struct recording_info *info, uint32_t source)
{
	const struct tracepoint *tracepoint = info->sources.items[source].tracepoint;
	enum sched_role role = tracepoint ? role_of(info, tracepoint->name) : SCHED_NONE;

	return (struct sched_format){
		.role = role,
		.flags = tracepoint_field(tracepoint, "common_flags"),
		.current_tid = tracepoint_field(tracepoint, "common_pid"),
		.subject = role == SCHED_SWITCH
				   ? find_thread(tracepoint, "prev_pid", "prev_comm", "prev_prio")
				   : find_thread(tracepoint, "pid", "comm", "prio"),
		.next = find_thread(tracepoint, "next_pid", "next_comm", "next_prio"),
		.state = tracepoint_field(tracepoint, "prev_state"),
		.from_cpu = tracepoint_field(tracepoint, "orig_cpu"),
		.to_cpu = tracepoint_field(tracepoint, "dest_cpu")
				  ?: tracepoint_field(tracepoint, "target_cpu"),
		.runtime = tracepoint_field(tracepoint, "runtime"),
	};
}

static uint32_t read_thread(struct turn_keeper *keeper, const struct thread_fields *fields,
			    struct bytes raw)
{
	struct schedule *schedule = keeper->schedule;
	char comm[COMM_SIZE];
	int64_t tid, priority;

	if (!field_read(fields->tid, raw, &tid))
		return NO_TRACK;
	uint32_t track = turns_track(keeper, tid);

	if (field_read(fields->priority, raw, &priority))
		turns_see_priority(keeper, track, priority);
	if (is_thread_track(track) && !schedule->tracks.items[track].comm &&
	    *field_string(fields->comm, raw, comm, sizeof(comm)))
		schedule->tracks.items[track].comm = string_table_get(
			&schedule->strings, string_table_intern(&schedule->strings, comm));
	return track;
}

static uint16_t read_cpu(struct turn_keeper *keeper, const struct tracepoint_field *field,
			 struct bytes raw)
{
	int64_t cpu;

	return field_read(field, raw, &cpu) ? turns_cpu(keeper, cpu) : NO_CPU;
}

static enum wake_source source_of(int64_t flags, uint32_t waker)
{
	if (flags & FLAG_HARD_IRQ)
		return WOKEN_IN_HARD_IRQ;
	if (flags & FLAG_SOFT_IRQ)
		return WOKEN_IN_SOFT_IRQ;
	return is_thread_track(waker) ? WOKEN_BY_THREAD : WOKEN_UNSEEN;
}

/* The stack of a wake-up tells a timer from other interrupts. That of a thread tells nothing new.
 */
bool sched_event_needs_place(const struct sched_format *format, const struct event *event)
{
	return format->role == SCHED_SWITCH ||
	       ((format->role == SCHED_WAKING || format->role == SCHED_LATE_WAKING) &&
		field_number(format->flags, event->sample.raw) & (FLAG_HARD_IRQ | FLAG_SOFT_IRQ));
}

/* A thread that is ending has lost its id by the time of its last samples, but not in their fields.
 */
static bool find_current(struct turn_keeper *keeper, const struct sched_format *format,
			 const struct event *event, uint32_t *track)
{
	int64_t tid;

	if (!field_read(format->current_tid, event->sample.raw, &tid))
		return false;
	if (event->tid == EVENT_NO_ID)
		*track = turns_track(keeper, tid);
	else if (event->tid != tid)
		keeper->schedule->has_foreign_ids = true;
	return !keeper->schedule->has_foreign_ids;
}

void sched_event_apply(struct turn_keeper *keeper, const struct sched_format *format,
		       const struct event *event, uint32_t track, uint32_t place)
{
	struct moment at = { event->time_ns, turns_cpu(keeper, event->cpu) };
	struct bytes raw = event->sample.raw;

	if (!find_current(keeper, format, event, &track))
		return;
	uint32_t subject = read_thread(keeper, &format->subject, raw);

	if (format->role == SCHED_RUNTIME && subject == track)
		turns_see_runtime(
			keeper, track, at,
			at.time_ns - MIN((uint64_t)field_number(format->runtime, raw), at.time_ns));
	turns_see_running(keeper, track, at);
	if (format->role == SCHED_SWITCH) {
		turns_see_leaving_place(keeper, subject, place);
		turns_switch_out(keeper, subject, at,
				 !(field_number(format->state, raw) & SLEEPING_STATES), true);
		turns_switch_in(keeper, read_thread(keeper, &format->next, raw), at, true);
	}
	if (format->role == SCHED_WAKING || format->role == SCHED_LATE_WAKING) {
		struct wakeup wakeup = { at, track, place,
					 source_of(field_number(format->flags, raw), track),
					 format->role == SCHED_LATE_WAKING };

		turns_wake(keeper, subject, &wakeup);
		keeper->schedule->has_wakers = true;
	}
	if (format->role == SCHED_ENQUEUE || format->role == SCHED_LATE_WAKING)
		turns_enqueue(keeper, subject, read_cpu(keeper, format->to_cpu, raw));
	if (format->role == SCHED_MIGRATE)
		turns_migrate(keeper, subject, at.time_ns, read_cpu(keeper, format->from_cpu, raw),
			      read_cpu(keeper, format->to_cpu, raw));
}
