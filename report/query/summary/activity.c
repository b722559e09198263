/* What ran and for how long, and its time by thread and by library. */
#include "base/text.h"
#include "parts.h"

/* A process with this much of the time gives a recording its name. */
#define MAIN_PERCENT 90

static int compare_groups(const void *left, const void *right)
{
	const struct thread_group *a = left, *b = right;

	return COMPARE(b->period, a->period) ?: strcmp(a->process, b->process) ?: strcmp(a->name, b->name);
}

/* Numbers the groups in `numbers`, and gives each thread's. Groups that it lacks are added. */
static void find_groups(struct summary *summary, struct hash_map *numbers, uint32_t *groups)
{
	const struct tasks *tasks = summary->profile->tasks;
	AUTO_HASH_MAP leaders = { 0 };

	for (uint32_t i = 0; i < tasks_thread_count(tasks); i++)
		if (tasks_thread(tasks, i)->pid == tasks_thread(tasks, i)->tid)
			hash_map_get(&leaders, tasks_thread(tasks, i)->pid, 0)->number = i;
	for (uint32_t i = 0; i < tasks_thread_count(tasks); i++) {
		const struct thread *thread = tasks_thread(tasks, i);
		const struct hash_entry *leader =
			thread->pid == thread->tid ? NULL : hash_map_find(&leaders, thread->pid, 0);
		struct thread_group group = {
			.process =
				leader ? tasks_thread(tasks, leader->number)->comm : thread->comm,
			.name = thread->comm
		};

		groups[i] =
			hash_map_number(numbers, (uintptr_t)group.process, (uintptr_t)group.name);
		if (groups[i] == summary->threads.count)
			vector_push(&summary->threads, group);
	}
}

static uint32_t *group_threads(struct summary *summary, const struct selection *selection)
{
	const struct profile *profile = summary->profile;
	uint32_t *groups = xcalloc(tasks_thread_count(profile->tasks), sizeof(*groups));
	AUTO_HASH_MAP as_found = { 0 };
	AUTO_HASH_MAP as_sorted = { 0 };

	find_groups(summary, &as_found, groups);
	vector_for_each (number, &selection->samples) {
		const struct sample *sample = &profile->samples.items[*number];

		summary->threads.items[groups[sample->thread]].period += sample->weight.period;
	}
	vector_sort(&summary->threads, compare_groups);
	vector_for_each (group, &summary->threads)
		hash_map_number(&as_sorted, (uintptr_t)group->process, (uintptr_t)group->name);
	find_groups(summary, &as_sorted, groups);
	return groups;
}

static bool takes_all_time(const struct filter *filter)
{
	return !filter->time && !filter->markers.count && !filter->cpus.count &&
	       !filter_looks_at_code(filter);
}

static void add_lives(struct summary *summary, const uint32_t *groups, const struct filter *filter)
{
	const struct timeline *timeline = &summary->profile->timeline;

	vector_for_each (life, &timeline->lives) {
		if (!life->is_known ||
		    !filter_wants_thread(filter,
					 tasks_thread(summary->profile->tasks, life->thread)))
			continue;
		struct thread_group *group = &summary->threads.items[groups[life->thread]];

		group->count++;
		if (!timeline->has_switches || !takes_all_time(filter))
			continue;
		summary->cpu_ns += life->cpu_ns;
		summary->runnable_ns += life->runnable_ns;
		if (life->cpu_ns < group->cpu_ns)
			continue;
		group->cpu_ns = life->cpu_ns;
		group->runnable_ns = life->runnable_ns;
		group->blocked_ns = life->blocked_ns;
		group->unknown_ns = life->unknown_ns;
	}
}

static void add_libraries(struct summary *summary, const struct selection *selection)
{
	const struct profile *profile = summary->profile;
	AUTO_FREE uint64_t *periods = xcalloc(image_set_count(profile->images), sizeof(*periods));
	AUTO_HASH_MAP numbers = { 0 };

	vector_for_each (number, &selection->samples) {
		const struct sample *sample = &profile->samples.items[*number];

		periods[image_index(profile_leaf(profile, sample->stack)->image)] +=
			sample->weight.period;
	}
	for (size_t i = 0; i < image_set_count(profile->images); i++)
		if (periods[i])
			share_list_add(&summary->libraries, &numbers,
				       summary_keep(summary, summary_library_name(image_set_at(
								     profile->images, i))),
				       periods[i]);
	share_list_sort(&summary->libraries);
}

static const char *on_one_line(struct summary *summary, const char *command)
{
	AUTO_FREE char *line = xstrdup(command);

	for (char *blank = line; (blank = strpbrk(blank, "\t\n"));)
		*blank = ' ';
	return summary_keep(summary, line);
}

static const char *find_subject(struct summary *summary)
{
	const char *line = summary->profile->info->command_line, *dashes = strstr(line, " -- ");
	AUTO_FREE char *flags =
		xasprintf("%.*s ", (int)(dashes ? (size_t)(dashes - line) : strlen(line)), line);
	AUTO_FREE share_list processes = { 0 };
	AUTO_HASH_MAP numbers = { 0 };

	summary->is_whole_system |= strstr(flags, " -a ") || strstr(flags, " --all-cpus ");
	if (summary->is_whole_system && !summary->is_filtered)
		return "the whole system";
	if (dashes && !summary->is_whole_system)
		return on_one_line(summary, dashes + strlen(" -- "));
	vector_for_each (group, &summary->threads)
		if (group->period)
			share_list_add(&processes, &numbers, group->process, group->period);
	share_list_sort(&processes);
	if (!processes.count)
		return "nothing";
	if (percent_of(processes.items[0].period, summary->whole.period) >= MAIN_PERCENT)
		return processes.items[0].name;
	AUTO_FREE char *text = xasprintf("%s and other processes", processes.items[0].name);

	return summary_keep(summary, text);
}

uint32_t *summary_describe_activity(struct summary *summary, const struct selection *selection,
				    const struct filter *filter)
{
	const struct timeline *timeline = &summary->profile->timeline;
	uint32_t *groups = group_threads(summary, selection);

	summary->is_filtered = !takes_all_time(filter) || filter->comms.count ||
			       filter->pids.count || filter->tids.count;
	summary->duration_ns = timeline->end_ns - timeline->start_ns;
	add_lives(summary, groups, filter);
	/* Samples can miss time that switches show, but switches do not know a thread's old names.
	 */
	if (summary->measure.kind == MEASURE_CPU_TIME && takes_all_time(filter))
		summary->cpu_ns =
			MAX(summary->whole.period, summary->is_filtered ? 0 : summary->cpu_ns);
	add_libraries(summary, selection);
	summary->subject = find_subject(summary);
	return groups;
}
