/* The first reading of `merge`: surveys each input, and refuses those that cannot be joined. */
#include "merge_plan.h"

#include "base/cursor.h"
#include "base/log.h"
#include "merge_fields.h"
#include "perfdata/read/facts.h"

#define HIGHEST_ID (4 << 20) /* the kernel's */
#define MAX_JOINED_SOURCES 1024

/* 0 is the idle task everywhere. */
static bool is_own_id(uint64_t id)
{
	return id && id != EVENT_NO_ID;
}

static void survey_id(struct merge_input *input, uint32_t id)
{
	hash_map_get(&input->ids, id, 0)->number = id;
}

static enum thread_origin origin_shown_by(const struct event *event)
{
	if (event->kind == EVENT_FORK)
		return event->task.is_synthesized || !event->time_ns ? ORIGIN_UNSEEN
								     : ORIGIN_UNBORN;
	if (event->kind == EVENT_SWITCH)
		return event->context_switch.is_out ? ORIGIN_RUNNING : ORIGIN_WAITING;
	return event->kind == EVENT_COMM && !event->comm.is_exec ? ORIGIN_UNSEEN : ORIGIN_RUNNING;
}

static void survey_thread(struct merge_input *input, const struct event *event)
{
	struct hash_entry *row = hash_map_get(&input->thread_rows, event->tid, 0);

	if (!row->number) {
		vector_push(&input->threads,
			    (struct merge_thread){ event->pid, event->tid, ORIGIN_UNSEEN, false });
		row->number = input->threads.count;
	}
	struct merge_thread *thread = &input->threads.items[row->number - 1];

	thread->has_switches |= input->info->has_switches || event->kind == EVENT_SWITCH;
	if (thread->origin == ORIGIN_UNSEEN)
		thread->origin = origin_shown_by(event);
}

static void survey_event(struct merge_input *input, const struct event *event)
{
	bool is_activity = event_is_thread_activity(event->kind);

	survey_id(input, event->pid);
	survey_id(input, event->tid);
	if (event->kind == EVENT_SAMPLE)
		merge_fields_survey(input, event);
	if (event->kind == EVENT_FORK || event->kind == EVENT_EXIT) {
		survey_id(input, event->task.parent_pid);
		survey_id(input, event->task.parent_tid);
	}
	if (event->time_ns && (is_activity || event->kind == EVENT_SPAN)) {
		input->start_ns = MIN(input->start_ns ?: UINT64_MAX, event->time_ns);
		input->end_ns = MAX(input->end_ns, event->time_ns);
	}
	if (is_activity && is_own_id(event->tid))
		survey_thread(input, event);
}

static struct error *survey(struct merge_input *input)
{
	const struct event *event = NULL;

	TRY(recording_open(input->path, &input->surveyed));
	input->info = recording_info(input->surveyed);
	do {
		TRY(recording_next(input->surveyed, &event));
		if (event)
			survey_event(input, event);
	} while (event);
	if (input->info->producer != PRODUCER_PERFRIG || !input->info->sources.count)
		return error_advise(error_new("%s was not recorded by perfrig, so it does not say "
					      "which boot it is from",
					      input->path),
				    "Record it with `perfrig record`.");
	if (input->info->big_endian != HOST_IS_BIG_ENDIAN)
		return error_advise(
			error_new("cannot merge %s: its byte order is not this machine's",
				  input->path),
			"Report it by itself.");
	recording_warn(input->surveyed);
	return NULL;
}

static struct error *check_overlap(const struct merge_input *earlier, struct merge_input *input)
{
	if (earlier->end_ns < input->start_ns || input->end_ns < earlier->start_ns)
		return NULL;
	vector_for_each (thread, &earlier->threads)
		if (hash_map_find(&input->thread_rows, thread->tid, 0))
			return error_advise(
				error_new("%s and %s both recorded thread %" PRIu32 " at the same "
					  "time, so it would count twice",
					  earlier->path, input->path, thread->tid),
				"Merge recordings of different processes, or of different times.");
	return NULL;
}

static struct error *find_boot(struct merge_plan *plan, struct merge_input *input)
{
	const struct merge_input *first = plan->inputs.items;

	if (input->info->arch != first->info->arch)
		return error_advise(error_new("%s is from %s and %s from %s, but a recording holds "
					      "one architecture",
					      first->path, first->info->machine, input->path,
					      input->info->machine),
				    "Report them one by one.");
	input->boot = input - first;
	for (const struct merge_input *earlier = first; earlier < input; earlier++) {
		if (*input->info->boot_id &&
		    strcmp(input->info->boot_id, earlier->info->boot_id) == 0) {
			input->boot = earlier->boot;
			TRY(check_overlap(earlier, input));
		}
	}
	return NULL;
}

/* The wall clock when the samples' clock read 0. It is negative where a device has no clock. */
static int64_t boot_time_ns(const struct merge_plan *plan, const struct merge_input *input)
{
	const struct recording_info *info = plan->inputs.items[input->boot].info;

	return (int64_t)(info->wall_clock_ns - info->sample_clock_ns);
}

/* The common clock is that of the oldest boot, so that no time is negative. */
static struct error *align_boots(struct merge_plan *plan)
{
	int64_t oldest_ns = INT64_MAX;

	vector_for_each (input, &plan->inputs) {
		if (!input->info->wall_clock_ns)
			return error_advise(error_new("%s has no wall-clock time, which aligns "
						      "recordings from different boots",
						      input->path),
					    "Record on Linux 4.1 or later, or within one boot.");
		oldest_ns = MIN(oldest_ns, boot_time_ns(plan, input));
	}
	plan->info.cpu_count = 0;
	vector_for_each (input, &plan->inputs) {
		const struct merge_input *boot = &plan->inputs.items[input->boot];

		input->shift_ns = (uint64_t)boot_time_ns(plan, input) - (uint64_t)oldest_ns;
		input->first_cpu = boot == input ? plan->info.cpu_count : boot->first_cpu;
		plan->info.cpu_count += boot == input ? input->info->cpu_count : 0;
		if (input->boot)
			log_note(
				"%s is from another boot than %s. It is aligned by wall clock, only "
				"as well\nas the clocks agreed. A recording holds one kernel, so its "
				"kernel frames have no names.",
				input->path, plan->inputs.items[0].path);
	}
	plan->info.sample_clock_ns += plan->inputs.items[0].shift_ns;
	plan->info.boot_id = plan->info.hostname = plan->info.device = "";
	return NULL;
}

/* An id stays with the first boot that has it. The others get unused ones, from the top down. */
static struct error *separate_ids(struct merge_plan *plan)
{
	AUTO_HASH_MAP owners = { 0 };
	AUTO_HASH_MAP replacements = { 0 };
	uint32_t unused = HIGHEST_ID;

	for (size_t i = plan->inputs.count; i--;)
		vector_for_each (id, &plan->inputs.items[i].ids.entries)
			hash_map_get(&owners, id->key, 0)->number = plan->inputs.items[i].boot;
	vector_for_each (input, &plan->inputs) {
		size_t changed = 0;

		vector_for_each (id, &input->ids.entries) {
			if (!is_own_id(id->key) ||
			    hash_map_get(&owners, id->key, 0)->number == input->boot)
				continue;
			struct hash_entry *new_id =
				hash_map_get(&replacements, input->boot, id->key);

			while (!new_id->number && unused)
				new_id->number = hash_map_find(&owners, --unused, 0) ? 0 : unused;
			if (!new_id->number)
				return error_new("the recordings have more than %d threads",
						 HIGHEST_ID);
			id->number = new_id->number;
			changed++;
		}
		if (changed)
			log_note("%s: pids and tids that another boot also used (%zu) now start at "
				 "%" PRIu32,
				 input->path, changed, unused);
	}
	return NULL;
}

/* Whether the samples of both can be read as one event's. The rate is in each sample. */
static bool are_alike(const struct event_source *a, const struct event_source *b)
{
	const struct perf_event_attr *x = &a->attr, *y = &b->attr;
	uint64_t kept_fields = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
			       PERF_SAMPLE_STACK_USER | PERF_SAMPLE_RAW;
	bool is_one_event = a->tracepoint && b->tracepoint
				    ? merge_fields_agree(a->tracepoint, b->tracepoint)
				    : x->config == y->config;

	return x->type == y->type && is_one_event &&
	       !((x->sample_type ^ y->sample_type) & kept_fields) &&
	       x->sample_regs_user == y->sample_regs_user &&
	       x->exclude_callchain_user == y->exclude_callchain_user &&
	       strcmp(a->name, b->name) == 0;
}

static uint32_t number_source(struct merge_plan *plan, const struct event_source *source)
{
	vector_for_each (known, &plan->info.sources)
		if (are_alike(known, source))
			return known - plan->info.sources.items;
	vector_push(&plan->info.sources, *source);
	vector_last(&plan->info.sources)->attr.context_switch = plan->has_switches;
	return plan->info.sources.count - 1;
}

static void join_sources(struct merge_plan *plan, bool off_cpu)
{
	vector_for_each (input, &plan->inputs) {
		vector_extend_to(&input->sources, input->info->sources.count);
		for (size_t i = 0; i < input->sources.count; i++) {
			struct event_source source = merge_fields_adapt(
				input, &input->info->sources.items[i], &plan->names);

			if (off_cpu == source.is_off_cpu &&
			    plan->info.sources.count <= MAX_JOINED_SOURCES)
				input->sources.items[i] = number_source(plan, &source);
		}
	}
}

static void rename_namesakes(struct merge_plan *plan)
{
	for (size_t i = plan->info.sources.count; i--;) {
		struct event_source *source = &plan->info.sources.items[i];
		size_t namesakes = 0;

		for (size_t earlier = 0; earlier < i; earlier++)
			namesakes +=
				strcmp(plan->info.sources.items[earlier].name, source->name) == 0;
		if (!namesakes || source->is_off_cpu)
			continue;
		source->name = arena_printf(&plan->names, "%s#%zu", source->name, namesakes + 1);
		log_note(
			"one event was recorded with different kinds of call graph%s, so %s is kept "
			"apart",
			source->tracepoint ? " or of fields" : "", source->name);
	}
}

static struct error *plan_sources(struct merge_plan *plan)
{
	plan->has_switches = true;
	vector_for_each (input, &plan->inputs) {
		if (!input->info->has_switches)
			log_note("%s has no context switches, so its threads' waiting is not known",
				 input->path);
		plan->has_switches &= input->info->has_switches;
	}
	/* perf's default is the first event, and perfrig 0.1 looks for the off-CPU one last. */
	join_sources(plan, false);
	join_sources(plan, true);
	if (plan->info.sources.count > MAX_JOINED_SOURCES)
		return error_new("the recordings have more than %d kinds of event",
				 MAX_JOINED_SOURCES);
	rename_namesakes(plan);
	merge_fields_separate_ids(plan);
	return NULL;
}

static void add_totals(struct merge_plan *plan, const struct merge_input *input)
{
	const struct recording_health *health = recording_health(input->surveyed);

	plan->start_ns = MIN(plan->start_ns, input->start_ns + input->shift_ns);
	plan->end_ns = MAX(plan->end_ns, input->end_ns + input->shift_ns);
	plan->losses.lost_samples += health->lost_samples;
	facts_add_losses(&plan->losses, health);
}

struct error *merge_plan_make(const char *const *paths, size_t count, struct merge_plan *plan)
{
	bool is_one_boot = true;

	vector_extend_to(&plan->inputs, count);
	vector_for_each (input, &plan->inputs) {
		input->path = *paths++;
		TRY(survey(input));
		TRY(find_boot(plan, input));
		is_one_boot &= input->boot == 0;
	}
	plan->info = *plan->inputs.items[0].info;
	plan->info.command_line = "perfrig merge";
	/* One input's target says nothing of the others' tasks. */
	if (count > 1)
		plan->info.target = NULL;
	memset(&plan->info.sources, 0, sizeof(plan->info.sources));
	if (!is_one_boot) {
		TRY(align_boots(plan));
		TRY(separate_ids(plan));
	}
	plan->start_ns = UINT64_MAX;
	vector_for_each (input, &plan->inputs)
		add_totals(plan, input);
	return plan_sources(plan);
}

void merge_plan_release(struct merge_plan *plan)
{
	vector_for_each (input, &plan->inputs) {
		recording_destroy(input->surveyed);
		vector_release(&input->threads);
		vector_release(&input->sources);
		hash_map_release(&input->thread_rows);
		hash_map_release(&input->ids);
	}
	vector_release(&plan->inputs);
	vector_release(&plan->info.sources);
	arena_release(&plan->names);
}
