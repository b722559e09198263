/* Holds the sample of each sleeping thread until the length of its wait is known. */
#include "off_cpu.h"

static struct pending_sample *slot_of(struct open_waits *waits, const struct tasks *tasks,
				      uint32_t thread)
{
	uint32_t life = tasks_thread(tasks, thread)->life;

	vector_extend_to(&waits->by_life, (size_t)life + 1);
	return &waits->by_life.items[life];
}

void off_cpu_hold(struct open_waits *waits, const struct tasks *tasks,
		  const struct pending_sample *held)
{
	/* The idle task waits for nothing. */
	if (tasks_thread(tasks, held->sample.thread)->tid != 0)
		*slot_of(waits, tasks, held->sample.thread) = *held;
}

static bool release(struct pending_sample *slot, uint64_t time_ns, struct pending_sample *held)
{
	*held = *slot;
	*slot = (struct pending_sample){ 0 };
	held->sample.weight.period = time_ns - held->moment.time_ns;
	return held->sample.weight.samples && time_ns > held->moment.time_ns;
}

bool off_cpu_release(struct open_waits *waits, struct tasks *tasks, const struct event *event,
		     struct pending_sample *held)
{
	if (!waits->by_life.count)
		return false;
	struct pending_sample *slot = slot_of(waits, tasks, tasks_find(tasks, event).thread);

	if (event->kind == EVENT_SAMPLE ||
	    (event->kind == EVENT_SWITCH && !event->context_switch.is_out))
		return release(slot, event->time_ns, held);
	if (event->kind == EVENT_EXIT || event->context_switch.is_preempted)
		*slot = (struct pending_sample){ 0 };
	return false;
}

bool off_cpu_release_last(struct open_waits *waits, const struct timeline *timeline,
			  struct pending_sample *held)
{
	while (waits->by_life.count) {
		size_t life = --waits->by_life.count;

		/* A thread's last switch, after its exit, is no wait. */
		if (life < timeline->lives.count &&
		    release(&waits->by_life.items[life], timeline->lives.items[life].end_ns, held))
			return true;
	}
	return false;
}
