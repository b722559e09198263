/* Follows the target's processes and threads, and those that they start. */
#include "perfdata/read/target_filter.h"

#include "perfdata/wire/notes_writer.h"

static bool has(struct target_filter *filter, enum target_word kind, uint32_t id)
{
	const struct hash_entry *entry = hash_map_find(&filter->members, id, kind);

	return entry && entry->number;
}

static void set(struct target_filter *filter, enum target_word kind, uint32_t id, bool is_member)
{
	if (is_member != has(filter, kind, id))
		hash_map_get(&filter->members, id, kind)->number = is_member;
}

static void read_target(struct target_filter *filter, const char *words)
{
	for (char *end; *words; words = end + strspn(end, " "))
		set(filter, (uint8_t)*words, strtoul(words + 1, &end, 10), true);
	filter->has_read_target = true;
}

static bool is_member(struct target_filter *filter, uint32_t pid, uint32_t tid)
{
	return has(filter, TARGET_PROCESS, pid) || has(filter, TARGET_THREAD, tid);
}

/* An id may be used again, so a new task also ends what its id stood for. */
static void follow_fork(struct target_filter *filter, const struct event *event)
{
	bool inherits = !has(filter, TARGET_WITHOUT_HEIRS, 0) &&
			is_member(filter, event->task.parent_pid, event->task.parent_tid);

	set(filter, TARGET_THREAD, event->tid, inherits);
	if (event->pid == event->tid)
		set(filter, TARGET_PROCESS, event->pid, inherits);
}

bool target_filter_passes(struct target_filter *filter, const char *target,
			  const struct event *event)
{
	/* Mappings show nowhere by themselves, and a thread needs those of its whole process. */
	if (!event_is_thread_activity(event->kind) && event->kind != EVENT_BLOCKED)
		return true;
	if (!filter->has_read_target)
		read_target(filter, target);
	if (event->kind == EVENT_FORK && !event->task.is_synthesized) {
		follow_fork(filter, event);
	} else if (event->kind == EVENT_COMM && event->comm.is_exec &&
		   has(filter, TARGET_COMMAND, event->pid)) {
		set(filter, TARGET_COMMAND, event->pid, false);
		set(filter, has(filter, TARGET_WITHOUT_HEIRS, 0) ? TARGET_THREAD : TARGET_PROCESS,
		    event->pid, true);
	}
	return is_member(filter, event->pid, event->tid);
}

void target_filter_release(struct target_filter *filter)
{
	hash_map_release(&filter->members);
}
