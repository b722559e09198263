#include "tracks.h"

#include "packing.h"

enum {
	MAX_TRACKS = 200, /* Lighter threads share one more. */
	MAX_MARKERS = 100000,
	MAX_MARKERS_PER_STEP = 10,
};

/* It keeps the arithmetic on times from overflowing, whatever a recording claims. */
#define MAX_SPAN_NS (UINT64_C(1) << 62)

static void find_span(struct tracks *tracks, const struct profile *profile,
		      const struct selection *selection, const struct filter *filter)
{
	bool is_whole = !filter->time || !selection->samples.count;
	uint64_t first_ns = is_whole ? profile->timeline.start_ns : UINT64_MAX;
	uint64_t last_ns = is_whole ? MAX(profile->timeline.end_ns, first_ns) : 0;

	vector_for_each (number, &selection->samples) {
		first_ns = MIN(first_ns, profile->moments.items[*number].time_ns);
		last_ns = MAX(last_ns,
			      time_set_end_of(&tracks->times, wait_of_sample(profile, *number)));
	}
	tracks->start_ns = first_ns;
	tracks->span_ns = MIN(last_ns - first_ns, MAX_SPAN_NS) + 1;
}

static int compare_tracks(const void *left, const void *right)
{
	const struct track *a = left, *b = right;

	return COMPARE(b->period, a->period) ?: COMPARE(a->thread->life, b->thread->life);
}

static void find_threads(struct tracks *tracks, const struct profile *profile,
			 const struct selection *selection)
{
	AUTO_VECTOR(struct track) by_life = { 0 };

	vector_for_each (number, &selection->samples) {
		const struct sample *sample = &profile->samples.items[*number];
		const struct thread *thread = tasks_thread(profile->tasks, sample->thread);

		vector_extend_to(&by_life, (size_t)thread->life + 1);
		by_life.items[thread->life].thread = thread;
		by_life.items[thread->life].period += sample->weight.period;
	}
	vector_for_each (track, &by_life)
		if (track->thread)
			vector_push(&tracks->threads, *track);
	vector_sort(&tracks->threads, compare_tracks);
	vector_extend_to(&tracks->track_of_life, by_life.count);
	for (size_t i = 0; i < tracks->threads.count; i++)
		tracks->track_of_life.items[tracks->threads.items[i].thread->life] =
			MIN(i, MAX_TRACKS);
}

static int compare_lengths(const void *left, const void *right)
{
	const struct marker *a = left, *b = right;

	return COMPARE(b->duration_ns, a->duration_ns) ?: COMPARE(a->time_ns, b->time_ns);
}

static int compare_starts(const void *left, const void *right)
{
	const struct marker *a = left, *b = right;

	return COMPARE(a->time_ns, b->time_ns) ?: compare_lengths(a, b);
}

static void find_markers(struct tracks *tracks, const struct timeline *timeline,
			 const struct filter *filter)
{
	vector_for_each (marker, &timeline->markers) {
		struct thread sender = { marker->pid, marker->tid, marker->life, marker->comm };
		uint64_t before_ns = tracks->start_ns - MIN(marker->time_ns, tracks->start_ns);
		struct marker shown = *marker;

		shown.time_ns = marker->time_ns + before_ns - tracks->start_ns;
		if (before_ns > marker->duration_ns || shown.time_ns >= tracks->span_ns ||
		    !filter_wants_thread(filter, &sender) || !filter_wants_marker(filter, marker))
			continue;
		shown.duration_ns =
			MIN(marker->duration_ns - before_ns, tracks->span_ns - 1 - shown.time_ns);
		shown.is_partial |= shown.duration_ns != marker->duration_ns;
		vector_push(&tracks->markers, shown);
	}
	if (tracks->markers.count > MAX_MARKERS) {
		vector_sort(&tracks->markers, compare_lengths);
		tracks->omitted_markers = tracks->markers.count - MAX_MARKERS;
		tracks->markers.count = MAX_MARKERS;
	}
	vector_sort(&tracks->markers, compare_starts);
}

struct tracks tracks_build(const struct profile *profile, const struct selection *selection,
			   const struct filter *filter)
{
	struct tracks tracks = { .times = filter_times(filter, profile) };

	find_span(&tracks, profile, selection, filter);
	find_threads(&tracks, profile, selection);
	find_markers(&tracks, &profile->timeline, filter);
	return tracks;
}

void tracks_pack(const struct tracks *tracks, struct buffer *data)
{
	size_t own_count = MIN(tracks->threads.count, MAX_TRACKS);
	uint64_t previous_ns = 0;

	pack_number(data, own_count);
	for (size_t i = 0; i < own_count; i++) {
		pack_text(data, tracks->threads.items[i].thread->comm);
		pack_number(data, tracks->threads.items[i].thread->tid);
	}
	pack_number(data, tracks->threads.count - own_count);
	pack_number(data, tracks->markers.count);
	vector_for_each (marker, &tracks->markers) {
		pack_text(data, marker->name);
		pack_number(data, marker->time_ns - previous_ns);
		pack_number(data, marker->duration_ns);
		pack_number(data, marker->is_interval);
		pack_number(data, marker->is_partial);
		previous_ns = marker->time_ns;
	}
	pack_number(data, tracks->omitted_markers);
}

void tracks_release(struct tracks *tracks)
{
	time_set_release(&tracks->times);
	vector_release(&tracks->threads);
	vector_release(&tracks->track_of_life);
	vector_release(&tracks->markers);
}

/* The first of 1, 2, 5, 10, 20… that is large enough. */
static uint64_t round_step(uint64_t least)
{
	uint64_t power = 1;

	while (5 * power < least)
		power *= 10;
	return power >= least ? power : 2 * power >= least ? 2 * power : 5 * power;
}

static int compare_slots(const void *left, const void *right)
{
	return COMPARE(((const struct slot *)left)->start_ns,
		       ((const struct slot *)right)->start_ns);
}

struct slots tracks_cut(const struct tracks *tracks, uint64_t max_steps)
{
	struct slots slots = {
		.step_ns = round_step(howmany(tracks->span_ns, max_steps)),
		.follows_markers = tracks->markers.count <= max_steps * MAX_MARKERS_PER_STEP,
	};
	size_t kept = 1;

	for (uint64_t time_ns = 0; time_ns < tracks->span_ns; time_ns += slots.step_ns)
		vector_push(&slots.list, (struct slot){ time_ns });
	vector_push(&slots.list, (struct slot){ tracks->span_ns });
	vector_for_each (marker, &tracks->markers) {
		if (!slots.follows_markers || !marker->is_interval)
			continue;
		/* As for --marker, an interval holds its last nanosecond. */
		vector_push(&slots.list, (struct slot){ marker->time_ns });
		vector_push(&slots.list,
			    (struct slot){ marker->time_ns + marker->duration_ns + 1 });
	}
	vector_sort(&slots.list, compare_slots);
	for (size_t i = 1; i < slots.list.count; i++)
		if (slots.list.items[i].start_ns != slots.list.items[kept - 1].start_ns)
			slots.list.items[kept++] = slots.list.items[i];
	slots.list.count = kept;
	return slots;
}
