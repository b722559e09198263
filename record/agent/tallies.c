/*
 * A hardware event that follows a task to any CPU belongs to one PMU, and misses what the task does
 * on cores of another kind. Where there are several kinds, they are therefore opened for each CPU,
 * which makes the kernel pick the PMU of that CPU. Beside them, a software event tells how long the
 * task ran on each.
 */
#include "tallies.h"

#include <errno.h>
#include <unistd.h>

#include "counters.h"
#include "proc.h"

static size_t group_end(const struct count_plan *plan, size_t first)
{
	size_t end = first + 1;

	while (end < plan->events.count && plan->events.items[end].is_member)
		end++;
	return end;
}

static bool is_split_by_cpu(const struct tallies *tallies, size_t first, size_t end)
{
	bool is_split = tallies->target->is_system || tallies->plan->leaves_out_cpus;

	for (const struct counted_event *event = tallies->plan->events.items + first;
	     event < tallies->plan->events.items + end; event++)
		is_split |= tallies->plan->has_mixed_cores && event->kind == COUNT_OF_EVENT &&
			    event_uses_counter(&event->named.attributes);
	return is_split;
}

/* Returns 0, or why it failed. The event leads the group if `*leader` is -1. */
static int open_tally(struct tallies *tallies, struct attributes attributes, struct tally tally,
		      uint32_t tid, int *leader)
{
	tally.is_leader = *leader < 0;
	attributes.read_format = READ_FORMAT_TIMES;
	attributes.inherit = !tallies->no_inherit;
	attributes.disabled = tally.is_leader;
	attributes.enable_on_exec = tally.is_leader && tallies->target->is_command;
	tally.fd = event_open_in_group(&attributes, (int)tid, tally.cpu, *leader);
	if (tally.fd < 0)
		return errno == ESRCH ? 0 : errno;
	vector_push(&tallies->open, tally);
	*leader = tally.is_leader ? tally.fd : *leader;
	return 0;
}

static struct error *open_group(struct tallies *tallies, size_t first, size_t end, uint32_t tid,
				int cpu)
{
	int leader = -1;

	for (size_t i = first; i < end; i++) {
		const struct counted_event *event = &tallies->plan->events.items[i];

		if (event->kind != COUNT_OF_EVENT ||
		    (cpu >= 0 && !id_list_contains(&event->named.cpus, cpu)))
			continue;
		int errnum = open_tally(tallies, event->named.attributes,
					(struct tally){ .event = i, .cpu = cpu }, tid, &leader);

		if (errnum == EINVAL && leader >= 0)
			return counters_explain_group(event->name);
		if (errnum)
			return target_explain_failure(errnum, tid);
	}
	return NULL;
}

static struct error *open_presence(struct tallies *tallies, uint32_t tid)
{
	/* It never counts, so it costs least. Its time on the CPU is all that is wanted. */
	const struct attributes attributes = { .type = TYPE_SOFTWARE,
					       .config = SOFTWARE_EMULATION_FAULTS,
					       .exclude_kernel = true,
					       .exclude_hv = true };

	vector_for_each (cpu, &tallies->plan->cpus) {
		int leader = -1;
		int errnum = open_tally(
			tallies, attributes,
			(struct tally){ .event = tallies->plan->events.count, .cpu = (int)*cpu },
			tid, &leader);

		/* Old kernels refuse a CPU that is offline. */
		if (errnum && errnum != ENODEV)
			return target_explain_failure(errnum, tid);
	}
	return NULL;
}

static struct error *open_task(struct tallies *tallies, uint32_t tid)
{
	const struct count_plan *plan = tallies->plan;

	for (size_t first = 0, end; first < plan->events.count; first = end) {
		const struct named_event *leader = &plan->events.items[first].named;

		end = group_end(plan, first);
		if (!is_split_by_cpu(tallies, first, end)) {
			TRY(open_group(tallies, first, end, tid, -1));
			continue;
		}
		vector_for_each (cpu, leader->is_shared ? &leader->cpus : &plan->cpus)
			TRY(open_group(tallies, first, end, tid, (int)*cpu));
	}
	if (tid == ALL_TASKS || !is_split_by_cpu(tallies, 0, plan->events.count))
		return NULL;
	return open_presence(tallies, tid);
}

struct error *tallies_open(struct tallies *tallies)
{
	AUTO_FREE id_list tids = { 0 };

	for (int attempt = 0;
	     attempt < ATTACH_ATTEMPTS && target_has_new_tasks(tallies->target, &tids); attempt++) {
		tallies_release(tallies);
		target_list_tasks(tallies->target, &tids);
		vector_for_each (tid, &tids)
			TRY(open_task(tallies, *tid));
	}
	return NULL;
}

void tallies_switch(const struct tallies *tallies, unsigned long request)
{
	vector_for_each (tally, &tallies->open)
		if (tally->is_leader)
			ioctl(tally->fd, request, 0);
}

struct error *tallies_read(const struct tallies *tallies, size_t index, struct count *count)
{
	AUTO_VECTOR(struct cpu_count) cpus = { 0 };
	bool follows_tasks = false;

	vector_for_each (tally, &tallies->open)
		follows_tasks |=
			tally->event == index && tally->cpu >= 0 && !tallies->target->is_system;
	vector_for_each (tally, &tallies->open) {
		struct timed_reading reading;

		if (tally->event != index &&
		    (!follows_tasks || tally->event != tallies->plan->events.count))
			continue;
		if (read(tally->fd, &reading, sizeof(reading)) != sizeof(reading))
			return error_system(errno, "cannot read the counter of %s", count->name);
		vector_extend_to(&cpus, (size_t)MAX(tally->cpu, 0) + 1);
		struct cpu_count *cpu = &cpus.items[MAX(tally->cpu, 0)];

		if (tally->event != index) {
			cpu->present_ns += reading.running_ns;
			continue;
		}
		cpu->has_event = true;
		cpu->value += reading.count;
		cpu->enabled_ns += reading.enabled_ns;
		cpu->running_ns += reading.running_ns;
	}
	count_add_up(cpus.items, cpus.count, follows_tasks, count);
	return NULL;
}

void tallies_release(struct tallies *tallies)
{
	vector_for_each (tally, &tallies->open)
		close(tally->fd);
	vector_release(&tallies->open);
}
