/* Chooses the factor that brings two recordings to the same duration or work. */
#include "base/hash_map.h"
#include "comparison_basis.h"

/* A thread is busy if it is blocked for less than this part of its life. */
#define MAX_BUSY_BLOCKED 0.1
/* The clock cuts one unit of work short, which must not count for much. */
#define MIN_MARKERS_WHEN_STOPPED 20

static bool notes_exits(const struct recording_info *info)
{
	vector_for_each (source, &info->sources)
		if (source->attr.task || source->attr.comm || source->attr.mmap)
			return true;
	return info->producer == PRODUCER_PERFRIG;
}

/* Without switches, only a clock's samples tell; with no clock either, any thread may be busy. */
static bool is_busy(const struct profile *profile, const struct life *life)
{
	double length = (double)(life->end_ns - life->start_ns);

	if (length < (double)(profile->timeline.end_ns - profile->timeline.start_ns) / 2)
		return false;
	if (life->has_switches)
		return (double)life->blocked_ns < MAX_BUSY_BLOCKED * length;
	return !source_counts_cpu_time(&profile->info->sources.items[0]) ||
	       (double)life->cpu_ns > (1 - MAX_BUSY_BLOCKED) * length;
}

/* Threads count by name, so that a loop which starts one short process after another still runs. */
static void find_ending(struct compared_recording *side)
{
	const struct profile *profile = side->profile;
	const struct timeline *timeline = &profile->timeline;
	AUTO_HASH_MAP running_comms = { 0 };
	size_t running_samples = 0;

	side->duration_ns = timeline->end_ns - timeline->start_ns;
	if (!side->duration_ns || !notes_exits(profile->info))
		return;
	vector_for_each (life, &timeline->lives) {
		if (!life->is_known || life->has_exited)
			continue;
		hash_map_get(&running_comms,
			     (uintptr_t)tasks_thread(profile->tasks, life->thread)->comm, 0)
			->number = 1;
		side->has_busy_thread |= is_busy(profile, life);
	}
	vector_for_each (number, &side->selection.samples) {
		const struct thread *thread =
			tasks_thread(profile->tasks, profile->samples.items[*number].thread);

		running_samples +=
			hash_map_find(&running_comms, (uintptr_t)thread->comm, 0) != NULL;
	}
	side->was_stopped = running_samples > side->selection.samples.count / 2;
}

static struct error *count_markers(struct compared_recording *side, const char *name)
{
	vector_for_each (marker, &side->profile->timeline.markers)
		side->markers += strcmp(marker->name, name) == 0;
	if (!side->markers)
		return error_advise(error_new("%s has no marker '%s'", side->path, name),
				    "`perfrig markers` lists those that it has.");
	if (side->was_stopped && side->markers < MIN_MARKERS_WHEN_STOPPED)
		return error_advise(error_new("%s was stopped after %" PRIu64 " markers '%s', too "
					      "few to measure its work",
					      side->path, side->markers, name),
				    "Record until there are %d or more.", MIN_MARKERS_WHEN_STOPPED);
	return NULL;
}

struct error *comparison_choose_scale(struct comparison *comparison)
{
	struct compared_recording *old = &comparison->sides[SIDE_OLD];
	struct compared_recording *new = &comparison->sides[SIDE_NEW];

	find_ending(old);
	find_ending(new);
	if (comparison->basis == BASIS_AUTO) {
		comparison->is_work_unknown = old->was_stopped || new->was_stopped;
		comparison->basis = old->was_stopped && new->was_stopped ? BASIS_SECOND : BASIS_RUN;
	}
	comparison->scale = 1;
	if (comparison->basis == BASIS_MARKER) {
		TRY(count_markers(old, comparison->marker));
		TRY(count_markers(new, comparison->marker));
		comparison->scale = (double)old->markers / (double)new->markers;
	} else if (comparison->basis == BASIS_SECOND) {
		if (!old->duration_ns || !new->duration_ns)
			return error_advise(error_new("%s does not say how long it lasted",
						      old->duration_ns ? new->path : old->path),
					    "Compare with --per run.");
		comparison->scale = (double)old->duration_ns / (double)new->duration_ns;
	}
	return NULL;
}
