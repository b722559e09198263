/* Watches a recording's events for one kind of delay, and says what a recording lacks for it. */
#include "base/text.h"
#include "gaps.h"
#include "perfdata/read/target_filter.h"
#include "report/space/interrupts.h"
#include "syscalls.h"
#include "wakeups.h"

struct latency_meter {
	const struct latency_query *query;
	struct delays delays;
	struct gaps gaps;
	struct syscalls syscalls;
	struct interrupts *interrupts;
	VECTOR(bool) tells_of_interrupts; /* by source */
	uint64_t last_ns;
	/* Others wake the target, so all threads are read, and its own are picked out afterwards.
	 */
	bool keeps_to_target;
	struct target_filter target;
	struct hash_map target_tids;
};

static bool watch_interrupts(struct latency_meter *meter, const struct profile *profile,
			     const struct event *event)
{
	struct interrupt ended;

	if (!meter->interrupts)
		meter->interrupts = interrupts_create(profile->info);
	if (interrupts_apply(meter->interrupts, event, &ended)) {
		const struct thread *thread =
			tasks_thread(profile->tasks, tasks_find(profile->tasks, event).thread);

		vector_push(&meter->delays.all,
			    (struct delay){ ended.start_ns, ended.end_ns - ended.start_ns,
					    delays_origin(&meter->delays, ended.name, thread),
					    ended.cpu, cpu_bit(ended.cpu), DELAY_MEASURED });
	}
	if (event->kind != EVENT_SAMPLE)
		return false;
	for (size_t i = meter->tells_of_interrupts.count; i <= event->source; i++)
		vector_push(&meter->tells_of_interrupts,
			    source_tells_of_interrupts(&profile->info->sources.items[i]));
	return meter->tells_of_interrupts.items[event->source];
}

static void watch_target(struct latency_meter *meter, const char *target, const struct event *event)
{
	if (target && target_filter_passes(&meter->target, target, event) &&
	    event_is_thread_activity(event->kind))
		hash_map_get(&meter->target_tids, event->tid, 0)->number = true;
}

static void watch(void *context, const struct profile *profile, const struct event *event)
{
	struct latency_meter *meter = context;
	enum latency_kind kind = meter->query->kind;

	if (event_is_thread_activity(event->kind) || event->kind == EVENT_SPAN)
		meter->last_ns = MAX(meter->last_ns, event->time_ns);
	if (event->kind == EVENT_LOST)
		gaps_see_loss(&meter->gaps, event);
	if (meter->keeps_to_target)
		watch_target(meter, profile->info->target, event);
	if ((kind == LATENCY_IRQ && watch_interrupts(meter, profile, event)) ||
	    (kind == LATENCY_SYSCALL &&
	     syscalls_apply(&meter->syscalls, profile, event, &meter->delays)))
		gaps_see_event(&meter->gaps, event);
}

struct latency_meter *latency_meter_create(const struct latency_query *query,
					   struct profile_options *loading)
{
	struct latency_meter *meter = xcalloc(1, sizeof(*meter));

	meter->query = query;
	meter->keeps_to_target = query->kind == LATENCY_WAKEUP && !loading->all_tasks &&
				 !query->filter->comms.count && !query->filter->pids.count &&
				 !query->filter->tids.count;
	loading->all_tasks = true;
	loading->keep_schedule = query->kind == LATENCY_WAKEUP;
	loading->keep_timeline = query->kind == LATENCY_WAKEUP || query->kind == LATENCY_MARKER;
	loading->watch = watch;
	loading->watcher = meter;
	return meter;
}

static struct error *finish_markers(struct latency_meter *meter, const struct profile *profile,
				    struct latency *latency)
{
	bool has_intervals = false;

	vector_for_each (marker, &profile->timeline.markers) {
		struct thread sender = { .pid = marker->pid,
					 .tid = marker->tid,
					 .comm = marker->comm };

		has_intervals |= marker->is_interval;
		if (marker->is_interval && filter_wants_marker(meter->query->filter, marker))
			vector_push(
				&meter->delays.all,
				(struct delay){
					marker->time_ns, marker->duration_ns,
					delays_origin(&meter->delays, marker->name, &sender),
					EVENT_NO_ID, 0,
					marker->is_partial ? DELAY_UNFINISHED : DELAY_MEASURED });
	}
	latency->has_unplaced_loss = recording_health(profile->recording)->lost_markers ||
				     recording_health(profile->recording)->damaged_bytes;
	if (has_intervals)
		return NULL;
	return error_advise(error_new("it has no markers with a beginning and an end"),
			    "Put perfrig_mark_begin() and perfrig_mark_end() around the "
			    "work, and record again.");
}

static struct error *finish_wakeups(struct latency_meter *meter, const struct profile *profile,
				    struct latency *latency)
{
	const struct recording_health *health = recording_health(profile->recording);

	latency->has_unplaced_loss = health->damaged_bytes;
	if (wakeups_collect(profile, &meter->delays))
		return NULL;
	return error_advise(error_new(profile->schedule->switch_count
					      ? "it has no wake-ups"
					      : "it has no context switches"),
			    "Record as root with `perfrig record --trace sched`, or with "
			    "`perf sched record`.");
}

/* With PERF_SAMPLE_PERIOD, the kernel gives every hit of a tracepoint, whatever the period. */
static bool skips_hits(const struct perf_event_attr *attr)
{
	return attr->freq || (attr->sample_period > 1 && !(attr->sample_type & PERF_SAMPLE_PERIOD));
}

static enum call_edge edge_of(enum latency_kind kind, const struct event_source *source)
{
	if (kind == LATENCY_SYSCALL)
		return source_call_edge(source);
	if (!source_tells_of_interrupts(source) || !(source->attr.sample_type & PERF_SAMPLE_CPU))
		return EDGE_NONE;
	return text_ends_with(source->tracepoint->name, "_entry") ? EDGE_ENTRY : EDGE_EXIT;
}

static struct error *check_edges(enum latency_kind kind, const struct recording_info *info)
{
	const char *subject = kind == LATENCY_IRQ ? "interrupts" : "system calls";
	bool has_edge[EDGE_EXIT + 1] = { 0 };

	vector_for_each (source, &info->sources) {
		enum call_edge edge = edge_of(kind, source);

		if (edge != EDGE_NONE && skips_hits(&source->attr))
			return error_new("its %s was sampled with -F or -c, which skips events",
					 source->name);
		has_edge[edge] |= (source->attr.sample_type & PERF_SAMPLE_TIME) != 0;
	}
	if (has_edge[EDGE_ENTRY] && has_edge[EDGE_EXIT])
		return NULL;
	if (!has_edge[EDGE_ENTRY] && !has_edge[EDGE_EXIT])
		return error_new("it has no %s", subject);
	return error_new("it has only the %s of %s", has_edge[EDGE_ENTRY] ? "entries" : "exits",
			 subject);
}

static struct error *finish_pairs(struct latency_meter *meter, const struct profile *profile,
				  struct latency *latency)
{
	const struct recording_health *health = recording_health(profile->recording);
	bool is_irq = meter->query->kind == LATENCY_IRQ;

	TRY(error_advise(
		check_edges(meter->query->kind, profile->info),
		"Record as root with `perfrig record --trace %s`, or with `perf record %s`.",
		is_irq ? "irq" : "syscalls", is_irq ? "-a -e 'irq:*'" : "-e 'raw_syscalls:*'"));
	syscalls_finish(&meter->syscalls, meter->last_ns, &meter->delays);
	latency->unplaced_calls = meter->syscalls.unplaced_count;
	/* Only switches tell of all the CPUs that a call was on. */
	latency->has_unplaced_loss =
		!gaps_judge(&meter->gaps, health,
			    is_irq || (profile->info->producer == PRODUCER_PERFRIG &&
				       profile->info->has_switches && !health->lost_switches),
			    &meter->delays);
	return NULL;
}

static bool wants_origin(struct latency_meter *meter, const struct profile *profile,
			 const struct delay_origin *origin)
{
	const struct latency_query *query = meter->query;
	bool has_name = !query->names.count;

	vector_for_each (name, &query->names)
		has_name |= strcmp(*name, origin->name) == 0;
	return has_name && filter_wants_thread(query->filter, &origin->thread) &&
	       (!meter->keeps_to_target || !profile->info->target ||
		hash_map_find(&meter->target_tids, origin->thread.tid, 0));
}

struct error *latency_meter_finish(struct latency_meter *meter, const struct profile *profile,
				   const char *input, struct latency *latency)
{
	const struct recording_health *health = recording_health(profile->recording);
	enum latency_kind kind = meter->query->kind;
	struct error *error = kind == LATENCY_MARKER   ? finish_markers(meter, profile, latency)
			      : kind == LATENCY_WAKEUP ? finish_wakeups(meter, profile, latency)
						       : finish_pairs(meter, profile, latency);

	TRY(error_context(error, "cannot measure %s", input));
	AUTO_FREE bool *is_wanted = xcalloc(meter->delays.origins.count, sizeof(*is_wanted));

	for (size_t i = 0; i < meter->delays.origins.count; i++)
		is_wanted[i] = wants_origin(meter, profile, &meter->delays.origins.items[i]);
	latency->query = meter->query;
	latency->has_loss = meter->gaps.count || health->lost_samples || health->lost_switches ||
			    latency->has_unplaced_loss;
	delays_add_up(&meter->delays, is_wanted, profile, latency);
	return NULL;
}

void latency_meter_destroy(struct latency_meter *meter)
{
	if (!meter)
		return;
	delays_release(&meter->delays);
	gaps_release(&meter->gaps);
	syscalls_release(&meter->syscalls);
	interrupts_destroy(meter->interrupts);
	vector_release(&meter->tells_of_interrupts);
	target_filter_release(&meter->target);
	hash_map_release(&meter->target_tids);
	free(meter);
}

void latency_release(struct latency *latency)
{
	vector_release(&latency->rows);
	string_table_release(&latency->strings);
}
