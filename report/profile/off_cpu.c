/* Holds the sample of each thread that left the CPU until the length of its wait is known. */
#include "off_cpu.h"

static struct open_wait *wait_of(struct off_cpu *waits, uint32_t thread)
{
	uint32_t life = tasks_thread(waits->profile->tasks, thread)->life;

	vector_extend_to(&waits->by_life, (size_t)life + 1);
	return &waits->by_life.items[life];
}

static uint32_t add_cpu_wait(struct off_cpu *waits, uint32_t stack)
{
	struct profile *profile = waits->profile;
	uint32_t parent = profile_has_stacks(profile) ? stack : STACK_NOT_RECORDED;
	struct hash_entry *known = hash_map_get(&waits->cpu_wait_stacks, parent, 0);

	if (known->number)
		return known->number;
	struct image_placement label =
		image_set_place_label(profile->images, CPU_WAIT_IMAGE_NAME, CPU_WAIT_NAME);
	uint32_t frame = stack_table_intern_frame(
		&profile->table, (struct frame){ label.image, label.start_offset, FRAME_KERNEL });

	known->number = profile->table.stacks.count;
	vector_push(&profile->table.stacks, (struct stack){ parent, frame });
	return known->number;
}

static void store_part(struct off_cpu *waits, struct pending_sample part, uint64_t start_ns,
		       uint64_t end_ns)
{
	part.moment.time_ns = start_ns;
	part.moment.is_wait = true;
	part.sample.weight.period = end_ns - start_ns;
	waits->store(waits->context, &part);
}

static void end_wait(struct off_cpu *waits, struct open_wait *open, uint64_t end_ns)
{
	struct pending_sample held = open->held;
	uint64_t runnable_ns = MIN(open->runnable_since_ns ?: end_ns, end_ns);

	*open = (struct open_wait){ 0 };
	if (!held.sample.weight.samples)
		return;
	if (runnable_ns > held.moment.time_ns)
		store_part(waits, held, held.moment.time_ns, runnable_ns);
	if (end_ns > runnable_ns) {
		held.sample.stack = add_cpu_wait(waits, held.sample.stack);
		store_part(waits, held, runnable_ns, end_ns);
	}
}

void off_cpu_hold(struct off_cpu *waits, const struct pending_sample *held)
{
	const struct thread *thread = tasks_thread(waits->profile->tasks, held->sample.thread);

	/* The idle task waits for nothing. */
	if (thread->tid == 0)
		return;
	*wait_of(waits, held->sample.thread) = (struct open_wait){ .held = *held };
	hash_map_get(&waits->lives_by_tid, thread->tid, 0)->number = thread->life;
}

void off_cpu_hold_found(struct off_cpu *waits, struct pending_sample found)
{
	struct open_wait *open = wait_of(waits, found.sample.thread);
	uint64_t since_ns = open->left_ns ?: waits->profile->timeline.start_ns;

	if (open->is_running || open->held.sample.weight.samples || !since_ns)
		return;
	found.moment.time_ns = since_ns;
	off_cpu_hold(waits, &found);
	open->left_ns = since_ns;
}

static void apply_wakeup(struct off_cpu *waits, uint32_t tid, uint64_t time_ns)
{
	const struct hash_entry *life = hash_map_find(&waits->lives_by_tid, tid, 0);
	struct open_wait *open = life ? &waits->by_life.items[life->number] : NULL;

	if (open && !open->runnable_since_ns && time_ns >= open->held.moment.time_ns)
		open->runnable_since_ns = time_ns;
}

static void apply_wakeups_until(struct off_cpu *waits, uint64_t time_ns)
{
	struct keyed_item *wakeups = waits->wakeups.items;

	if (waits->applied_wakeups == waits->wakeups.count)
		return;
	if (!waits->are_wakeups_sorted) {
		waits->wakeups.count -= waits->applied_wakeups;
		memmove(wakeups, wakeups + waits->applied_wakeups,
			waits->wakeups.count * sizeof(*wakeups));
		sort_by_key(wakeups, waits->wakeups.count);
		waits->applied_wakeups = 0;
		waits->are_wakeups_sorted = true;
	}
	for (; waits->applied_wakeups < waits->wakeups.count &&
	       wakeups[waits->applied_wakeups].key <= time_ns;
	     waits->applied_wakeups++)
		apply_wakeup(waits, wakeups[waits->applied_wakeups].item,
			     wakeups[waits->applied_wakeups].key);
}

/* Where the switch was lost, the thread's next sample is the first sign that it runs again. */
static bool shows_return(const struct off_cpu *waits, const struct open_wait *open,
			 const struct event *event)
{
	if (event->kind == EVENT_SWITCH)
		return !event->context_switch.is_out;
	return event->kind == EVENT_SAMPLE && open->left_ns &&
	       recording_health(waits->profile->recording)->lost_switches;
}

void off_cpu_apply(struct off_cpu *waits, const struct event *event)
{
	if (event->kind == EVENT_WAKEUP) {
		vector_push(&waits->wakeups, (struct keyed_item){ event->time_ns, event->tid });
		waits->are_wakeups_sorted = false;
	}
	if (event->kind != EVENT_SWITCH && event->kind != EVENT_SAMPLE && event->kind != EVENT_EXIT)
		return;
	apply_wakeups_until(waits, event->time_ns);
	struct open_wait *open = wait_of(waits, tasks_find(waits->profile->tasks, event).thread);

	if (shows_return(waits, open, event)) {
		end_wait(waits, open, event->time_ns);
		open->is_running = true;
	} else if (event->kind == EVENT_EXIT) {
		*open = (struct open_wait){ 0 };
	} else if (event->kind == EVENT_SWITCH && !open->left_ns) {
		open->left_ns = event->time_ns;
		open->is_running = false;
		if (event->context_switch.is_preempted)
			open->runnable_since_ns = open->held.moment.time_ns;
	}
}

void off_cpu_finish(struct off_cpu *waits)
{
	const struct timeline *timeline = &waits->profile->timeline;

	apply_wakeups_until(waits, UINT64_MAX);
	/* A thread's last switch comes after its exit, and so is no wait. */
	for (size_t life = 0; life < MIN(waits->by_life.count, timeline->lives.count); life++)
		end_wait(waits, &waits->by_life.items[life], timeline->lives.items[life].end_ns);
}

void off_cpu_release(struct off_cpu *waits)
{
	vector_release(&waits->by_life);
	vector_release(&waits->wakeups);
	hash_map_release(&waits->lives_by_tid);
	hash_map_release(&waits->cpu_wait_stacks);
}
