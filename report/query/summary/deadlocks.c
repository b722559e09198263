/* Puts each cycle of threads that wait for each other's mutexes into words. */
#include "base/buffer.h"
#include "base/text.h"
#include "parts.h"

/* Each costs a pass over all the stacks, and a warning has room for no more. */
#define MAX_THREADS_PER_CYCLE 3
#define MAX_CYCLES 4

/* Appends the user's innermost function on the thread's stack, as for any other wait. */
static void put_place(struct buffer *text, struct summary *summary, struct names *names,
		      const struct deadlocked_thread *stuck, const uint32_t *groups)
{
	const struct profile *whole = summary->profile;
	struct sample sample = { .thread = stuck->thread,
				 .stack = stuck->stack,
				 .weight = { 1, 1 } };
	struct profile alone = *whole;
	struct selection selection = { .samples = { &(uint32_t){ 0 }, 1, 1 } };

	alone.samples.items = &sample;
	alone.samples.count = 1;
	summary->profile = &alone;
	AUTO_ATTRIBUTION charged = attribution_compute(summary, names, &selection, groups);

	summary->profile = whole;
	const struct charge *charge = charged.charges.items;
	const struct location *location = names_location(names, charge->location);

	buffer_printf(text, " in %s", charged.paths.steps.items[charge->function].name);
	if (location->file)
		buffer_printf(text, " (%s:%" PRIu32 ")", path_basename(location->file),
			      location->line);
}

static const struct thread *thread_of(const struct summary *summary,
				      const struct deadlocked_thread *stuck)
{
	return tasks_thread(summary->profile->tasks, stuck->thread);
}

static void describe_cycle(struct summary *summary, struct names *names, const uint32_t *groups,
			   const struct deadlocked_thread *cycle, size_t count)
{
	const struct profile *profile = summary->profile;
	AUTO_BUFFER text = { 0 };

	buffer_append_string(&text, "Deadlock:");
	for (size_t i = 0; i < MIN(count, MAX_THREADS_PER_CYCLE); i++) {
		const struct thread *thread = thread_of(summary, &cycle[i]);
		const struct thread *holder = thread_of(summary, &cycle[(i + 1) % count]);

		buffer_printf(&text, " %s:%" PRIu32 " waits", thread->comm, thread->tid);
		if (profile_has_stacks(profile))
			put_place(&text, summary, names, &cycle[i], groups);
		if (count == 1)
			buffer_append_string(&text, " for a mutex that it holds itself.");
		else
			buffer_printf(&text, " for a mutex that %s:%" PRIu32 " holds.",
				      holder->comm, holder->tid);
	}
	if (count > MAX_THREADS_PER_CYCLE)
		buffer_printf(&text, " The cycle has %zu threads.", count);
	summary_add_alert(summary, buffer_string(&text),
			  profile_has_stacks(profile) ? NULL : "Record with -g to see where.");
}

void summary_add_deadlocks(struct summary *summary, struct names *names, const uint32_t *groups,
			   const struct filter *filter)
{
	const struct deadlocked_thread *cycle = summary->profile->deadlocked.items;
	size_t cycle_count = 0;
	bool is_wanted = false;

	vector_for_each (stuck, &summary->profile->deadlocked) {
		is_wanted |= filter_wants_thread(filter, thread_of(summary, stuck));
		bool closes = stuck->holder_tid == thread_of(summary, cycle)->tid;

		if (closes && is_wanted && cycle_count++ < MAX_CYCLES)
			describe_cycle(summary, names, groups, cycle, stuck + 1 - cycle);
		if (closes || stuck == vector_last(&summary->profile->deadlocked) ||
		    stuck->holder_tid != thread_of(summary, stuck + 1)->tid) {
			cycle = stuck + 1;
			is_wanted = false;
		}
	}
}
