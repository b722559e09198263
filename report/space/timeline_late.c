/* Replays markers, wake-ups and priorities in time order, over the finished lives. */
#include "timeline_late.h"

#include "base/hash_map.h"

static const char *keep_string(struct timeline *timeline, const char *text)
{
	return string_table_get(&timeline->strings, string_table_intern(&timeline->strings, text));
}

void late_events_keep(late_event_list *events, struct timeline *timeline, const struct event *event)
{
	struct event kept = *event;

	if (event->kind == EVENT_MARKER) {
		kept.marker.name = keep_string(timeline, event->marker.name);
		kept.marker.comm = keep_string(timeline, event->marker.comm);
	}
	/* `source` is free in these events, and keeps the order of those with one time. */
	kept.source = events->count;
	vector_push(events, kept);
}

static int compare_events(const void *left, const void *right)
{
	const struct event *a = left, *b = right;

	return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
					: COMPARE(a->source, b->source);
}

static int compare_markers(const void *left, const void *right)
{
	const struct marker *a = left, *b = right;

	if (a->time_ns != b->time_ns)
		return COMPARE(a->time_ns, b->time_ns);
	return a->duration_ns != b->duration_ns ? COMPARE(b->duration_ns, a->duration_ns)
						: strcmp(a->name, b->name);
}

struct replay {
	struct timeline *timeline;
	const struct tasks *tasks;
	/* A tid's lives, oldest first: the current one by tid, and the next one by life. */
	struct hash_map current_lives;
	uint32_t *next_lives;
	/* The open intervals of a thread and a name: the innermost, and each one's outer one. */
	struct hash_map open_markers;
	VECTOR(uint64_t) outer_markers;
};

static void link_lives(struct replay *replay)
{
	const struct timeline *timeline = replay->timeline;

	for (size_t i = timeline->lives.count; i--;) {
		const struct life *life = &timeline->lives.items[i];

		if (!life->is_known)
			continue;
		struct hash_entry *entry = hash_map_get(
			&replay->current_lives, tasks_thread(replay->tasks, life->thread)->tid, 0);
		replay->next_lives[i] = (uint32_t)(entry->number - 1);
		entry->number = i + 1;
	}
}

static uint32_t life_at(struct replay *replay, const struct event *event)
{
	struct hash_entry *entry = hash_map_find(&replay->current_lives, event->tid, 0);

	if (!entry)
		return NO_LIFE;
	for (uint32_t next; (next = replay->next_lives[entry->number - 1]) != NO_LIFE &&
			    replay->timeline->lives.items[next].start_ns <= event->time_ns;)
		entry->number = next + 1;
	return entry->number - 1;
}

/* From its wake-up until it runs, a thread waits for a CPU. */
static void apply_wakeup(struct life *life, uint64_t time_ns)
{
	size_t after =
		sorted_upper_bound(life->sleeps.items, life->sleeps.count, start_ns, time_ns);
	struct sleep *sleep = after ? &life->sleeps.items[after - 1] : NULL;

	if (!sleep || sleep->was_woken || time_ns > sleep->end_ns)
		return;
	life->blocked_ns -= sleep->end_ns - time_ns;
	life->runnable_ns += sleep->end_ns - time_ns;
	*sleep = (struct sleep){ sleep->start_ns, time_ns, true };
}

static void apply_marker(struct replay *replay, const struct event *event, uint32_t life)
{
	struct timeline *timeline = replay->timeline;
	struct hash_entry *open =
		hash_map_get(&replay->open_markers, event->tid, (uintptr_t)event->marker.name);
	struct marker marker = { .time_ns = event->time_ns,
				 .pid = event->pid,
				 .tid = event->tid,
				 .life = life,
				 .name = event->marker.name,
				 .comm = event->marker.comm,
				 .is_interval = event->marker.phase != MARKER_INSTANT,
				 .is_partial = event->marker.phase != MARKER_INSTANT };

	if (event->marker.phase == MARKER_END && open->number) {
		struct marker *begun = &timeline->markers.items[open->number - 1];

		begun->duration_ns = event->time_ns - begun->time_ns;
		begun->is_partial = false;
		open->number = replay->outer_markers.items[open->number - 1];
		return;
	}
	if (life != NO_LIFE && !*marker.comm)
		marker.comm = tasks_thread(replay->tasks, timeline->lives.items[life].thread)->comm;
	vector_push(&replay->outer_markers, open->number);
	if (event->marker.phase == MARKER_BEGIN) {
		uint64_t end_ns =
			life == NO_LIFE ? timeline->end_ns : timeline->lives.items[life].end_ns;

		marker.duration_ns = MAX(end_ns, event->time_ns) - event->time_ns;
		open->number = timeline->markers.count + 1;
	} else if (event->marker.phase == MARKER_END) {
		marker.time_ns = MIN(timeline->start_ns, event->time_ns);
		marker.duration_ns = event->time_ns - marker.time_ns;
	}
	vector_push(&timeline->markers, marker);
}

void late_events_apply(late_event_list *events, struct timeline *timeline,
		       const struct tasks *tasks)
{
	AUTO_FREE uint32_t *next_lives = xcalloc(timeline->lives.count, sizeof(*next_lives));
	struct replay replay = { .timeline = timeline, .tasks = tasks, .next_lives = next_lives };

	link_lives(&replay);
	vector_reserve(&replay.outer_markers, events->count);
	vector_sort(events, compare_events);
	vector_for_each (event, events) {
		uint32_t life = life_at(&replay, event);

		timeline->has_wakeups |= event->kind == EVENT_WAKEUP;
		if (event->kind == EVENT_MARKER)
			apply_marker(&replay, event, life);
		else if (life != NO_LIFE && event->kind == EVENT_WAKEUP)
			apply_wakeup(&timeline->lives.items[life], event->time_ns);
		else if (life != NO_LIFE)
			timeline->lives.items[life].priority = event->priority;
	}
	vector_sort(&timeline->markers, compare_markers);
	hash_map_release(&replay.current_lives);
	hash_map_release(&replay.open_markers);
	vector_release(&replay.outer_markers);
}
