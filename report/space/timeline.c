#include "report/space/timeline.h"

#include "timeline_late.h"

/* A thread that gets a CPU later than this after another lost it did not take it from that one. */
#define MAX_HANDOVER_NS 200000

bool source_counts_cpu_time(const struct event_source *source)
{
	return source->attr.type == PERF_TYPE_SOFTWARE &&
	       (source->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
		source->attr.config == PERF_COUNT_SW_TASK_CLOCK);
}

static uint32_t find_life(struct timeline *timeline, const struct event *event)
{
	uint32_t thread = tasks_find(timeline->tasks, event).thread;
	uint32_t number = tasks_thread(timeline->tasks, thread)->life;

	while (timeline->lives.count <= number)
		vector_push(&timeline->lives,
			    (struct life){ .main_preemptor = NO_LIFE, .priority = NO_PRIORITY });
	timeline->lives.items[number].thread = thread;
	return number;
}

/* `was` is what a thread that is seen for the first time must have been doing until now. */
static void enter_state(struct timeline *timeline, struct life *life, enum run_state was,
			enum run_state state, uint64_t time_ns)
{
	if (life->state == STATE_GONE)
		return;
	if (life->state == STATE_UNSEEN) {
		life->state = was;
		life->start_ns = life->state_since_ns = timeline->start_ns;
	}
	time_ns = MAX(time_ns, life->state_since_ns);
	uint64_t spent_ns = time_ns - life->state_since_ns;

	if (life->state == STATE_BLOCKED) {
		life->blocked_ns += spent_ns;
		vector_push(&life->sleeps, (struct sleep){ life->state_since_ns, time_ns, false });
	} else if (timeline->has_switches) {
		*(life->state == STATE_RUNNING ? &life->cpu_ns : &life->runnable_ns) += spent_ns;
	}
	life->state = state;
	life->end_ns = life->state_since_ns = time_ns;
}

static void count_preemption(struct timeline *timeline, uint32_t victim, uint32_t preemptor)
{
	uint64_t count = ++hash_map_get(&timeline->preemption_counts, victim, preemptor)->number;
	struct life *life = &timeline->lives.items[victim];

	if (count > life->main_preemptions) {
		life->main_preemptions = count;
		life->main_preemptor = preemptor;
	}
}

static void apply_switch(struct timeline *timeline, const struct event *event, uint32_t number)
{
	struct hash_entry *preempted =
		hash_map_get(&timeline->last_preempted_by_cpu, event->cpu, 0);
	struct life *life = &timeline->lives.items[number];

	if (event->context_switch.is_out) {
		bool is_preempted = event->context_switch.is_preempted;

		enter_state(timeline, life, STATE_RUNNING,
			    is_preempted ? STATE_RUNNABLE : STATE_BLOCKED, event->time_ns);
		life->preemptions += is_preempted;
		preempted->number = is_preempted ? (uint64_t)number + 1 : 0;
		return;
	}
	if (preempted->number && preempted->number - 1 != number && event->cpu != EVENT_NO_ID &&
	    event->time_ns - timeline->lives.items[preempted->number - 1].state_since_ns <
		    MAX_HANDOVER_NS)
		count_preemption(timeline, preempted->number - 1, number);
	preempted->number = 0;
	enter_state(timeline, life, STATE_BLOCKED, STATE_RUNNING, event->time_ns);
}

static uint64_t apply_sample(struct timeline *timeline, const struct event *event,
			     struct life *life)
{
	if (event->sample.is_off_cpu)
		return 0;
	enter_state(timeline, life, STATE_RUNNING, STATE_RUNNING, event->time_ns);
	if (event->source != timeline->info->main_source)
		return 0;
	if (!timeline->has_switches &&
	    source_counts_cpu_time(&timeline->info->sources.items[event->source]))
		life->cpu_ns += event->sample.period;
	uint64_t used_ns = life->cpu_ns - life->cpu_ns_at_last_sample;

	life->cpu_ns_at_last_sample = life->cpu_ns;
	return used_ns;
}

static void notice_time(struct timeline *timeline, uint64_t time_ns)
{
	timeline->has_switches = timeline->info->has_switches;
	/* A span comes outside the time order. */
	timeline->start_ns = MIN(timeline->start_ns ?: UINT64_MAX, time_ns);
	timeline->end_ns = MAX(timeline->end_ns, time_ns);
}

static void end_life(struct timeline *timeline, struct life *life, enum run_state was,
		     uint64_t time_ns)
{
	enter_state(timeline, life, was, STATE_GONE, time_ns);
	life->has_exited = true;
}

/* Another thread called exec: the leader has ended, and that thread goes on under its id. */
static void take_over_from_sibling(struct timeline *timeline, const struct event *event,
				   struct life *leader)
{
	vector_for_each (life, &timeline->lives)
		if (life->is_known &&
		    tasks_thread(timeline->tasks, life->thread)->pid == event->pid)
			end_life(timeline, life, STATE_BLOCKED, event->time_ns);
	leader->state = STATE_BLOCKED;
	leader->has_exited = false;
}

static void apply_task_event(struct timeline *timeline, const struct event *event,
			     struct life *life)
{
	if (event->kind == EVENT_EXIT) {
		end_life(timeline, life, STATE_RUNNING, event->time_ns);
	} else if (event->kind == EVENT_COMM && event->comm.is_exec) {
		if (life->state == STATE_GONE)
			take_over_from_sibling(timeline, event, life);
		enter_state(timeline, life, STATE_RUNNING, STATE_RUNNING, event->time_ns);
	} else if (event->kind == EVENT_FORK && !event->task.is_synthesized && event->time_ns &&
		   life->state == STATE_UNSEEN) {
		life->state = STATE_RUNNABLE;
		life->start_ns = life->state_since_ns = event->time_ns;
	}
}

uint64_t timeline_apply(struct timeline *timeline, const struct event *event)
{
	if (event->kind == EVENT_MARKER || event->kind == EVENT_WAKEUP ||
	    event->kind == EVENT_PRIORITY) {
		timeline_keep_late_event(timeline, event);
		return 0;
	}
	if (event->kind == EVENT_SPAN)
		notice_time(timeline, event->time_ns);
	if (!event_is_thread_activity(event->kind))
		return 0;
	if (event->time_ns)
		notice_time(timeline, event->time_ns);
	if (event->tid == 0 || event->tid == EVENT_NO_ID) {
		if (event->kind == EVENT_SWITCH)
			hash_map_get(&timeline->last_preempted_by_cpu, event->cpu, 0)->number = 0;
		return 0;
	}
	uint32_t number = find_life(timeline, event);
	struct life *life = &timeline->lives.items[number];

	life->is_known = true;
	if (event->kind == EVENT_SAMPLE)
		return apply_sample(timeline, event, life);
	if (event->kind == EVENT_SWITCH)
		apply_switch(timeline, event, number);
	else
		apply_task_event(timeline, event, life);
	return 0;
}

void timeline_finish(struct timeline *timeline)
{
	vector_for_each (life, &timeline->lives)
		if (life->is_known)
			enter_state(timeline, life, STATE_BLOCKED, STATE_GONE, timeline->end_ns);
	timeline_apply_late_events(timeline);
}

void timeline_release(struct timeline *timeline)
{
	vector_for_each (life, &timeline->lives)
		vector_release(&life->sleeps);
	vector_release(&timeline->lives);
	vector_release(&timeline->markers);
	vector_release(&timeline->late_events);
	string_table_release(&timeline->strings);
	hash_map_release(&timeline->preemption_counts);
	hash_map_release(&timeline->last_preempted_by_cpu);
}
