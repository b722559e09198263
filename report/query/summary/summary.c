/* Chooses the samples that a summary is about, and has its parts computed. */
#include "base/text.h"
#include "parts.h"
#include "report/query/cpu_speed.h"
#include "report/query/programs.h"

/* The first event with samples that measures waiting, or the first that does not. */
static uint32_t find_source(const struct profile *profile, const struct filter *filter,
			    bool is_waiting)
{
	AUTO_FREE bool *has_samples = xcalloc(profile->info->sources.count, sizeof(*has_samples));

	vector_for_each (sample, &profile->samples)
		has_samples[sample->source] = true;
	for (uint32_t i = 0; i < profile->info->sources.count; i++)
		if (has_samples[i] &&
		    filter_wants_source(filter, &profile->info->sources.items[i]) &&
		    (measure_of_source(profile, i).kind == MEASURE_WAITING_TIME) == is_waiting)
			return i;
	return ALL_SOURCES;
}

/* The idle task also does the work that interrupts leave for later, such as the network's. */
static bool is_deferred_work(const struct profile *profile, struct names *names, uint32_t stack)
{
	const struct stack *stacks = profile->table.stacks.items;

	for (; !stack_is_root(stack); stack = stacks[stack].parent) {
		const char *name =
			names_function(names, names_function_of(names, stacks[stack].frame))
				->linked_name;

		if (name &&
		    (text_ends_with(name, "do_softirq") || strstr(name, "handle_softirqs") ||
		     strstr(name, "softirqentry_text_start")))
			return true;
	}
	return false;
}

static struct selection select_work(struct summary *summary, struct names *names,
				    const struct filter *filter, uint32_t source)
{
	const struct profile *profile = summary->profile;
	struct selection selection = filter_select(filter, profile, names, source, SELECT_BY_LEAF);
	size_t kept = 0;

	selection.whole = (struct weight){ 0 };
	vector_for_each (number, &selection.samples) {
		const struct sample *sample = &profile->samples.items[*number];

		if (tasks_thread(profile->tasks, sample->thread)->tid == 0) {
			summary->is_whole_system = true;
			if (!is_deferred_work(profile, names, sample->stack))
				continue;
		}
		weight_add(&selection.whole, sample->weight);
		selection.samples.items[kept++] = *number;
	}
	selection.samples.count = kept;
	return selection;
}

/* A program that never ran explains every other alert, so these come first. */
static void add_program_faults(struct summary *summary)
{
	AUTO_PROGRAM_FAULTS faults = program_faults_find(summary->profile);

	vector_for_each (fault, &faults)
		summary_add_alert(summary, fault->text, fault->remedy);
}

static void add_speed_alert(struct summary *summary, const struct filter *filter)
{
	AUTO_CPU_SPEED speed = cpu_speed_find(summary->profile, filter);

	if (speed.throttling)
		summary_add_alert(summary, speed.throttling,
				  "Code may look slower than it is. Let the device cool down.");
	else if (speed.variation)
		summary_add_alert(summary, speed.variation,
				  "For steady times, use cpufreq's performance governor.");
}

struct summary summary_compute(const struct profile *profile, struct names *names,
			       const struct filter *filter)
{
	struct summary summary = { .profile = profile };
	uint32_t running = find_source(profile, filter, false);
	uint32_t waiting = find_source(profile, filter, true);
	AUTO_SELECTION selection =
		select_work(&summary, names, filter, running == ALL_SOURCES ? waiting : running);

	summary.measure = measure_of_selection(profile, &selection);
	summary.whole = selection.whole;
	AUTO_FREE uint32_t *groups = summary_describe_activity(&summary, &selection, filter);
	AUTO_ATTRIBUTION work = attribution_compute(&summary, names, &selection, groups);

	summary_rank_functions(&summary, names, &work);
	if (profile_has_stacks(profile)) {
		summary.paths = work.paths;
		work.paths = (struct hot_paths){ 0 };
	}
	if (waiting != ALL_SOURCES) {
		AUTO_SELECTION waits = select_work(&summary, names, filter, waiting);
		AUTO_ATTRIBUTION blocked = attribution_compute(&summary, names, &waits, groups);

		summary_rank_waits(&summary, names, &blocked);
	}
	add_program_faults(&summary);
	summary_add_deadlocks(&summary, names, groups, filter);
	summary_advise(&summary, names, &selection);
	add_speed_alert(&summary, filter);
	return summary;
}

void summary_add_alert(struct summary *summary, const char *text, const char *remedy)
{
	vector_push(&summary->alerts,
		    (struct summary_finding){ summary_keep(summary, text),
					      remedy ? summary_keep(summary, remedy) : NULL });
}

void summary_release(struct summary *summary)
{
	vector_release(&summary->threads);
	vector_release(&summary->libraries);
	vector_release(&summary->calls);
	vector_release(&summary->functions);
	vector_release(&summary->waits);
	vector_release(&summary->alerts);
	hot_paths_release(&summary->paths);
	string_table_release(&summary->strings);
}
