/* Chooses the event and the samples that two recordings can be compared by. */
#include "base/log.h"
#include "comparison_basis.h"

typedef VECTOR(uint32_t) source_numbers;

static const struct event_source *source_at(const struct compared_recording *side, uint32_t number)
{
	return &side->profile->info->sources.items[number];
}

static void list_sampled_sources(const struct compared_recording *side, const struct filter *filter,
				 source_numbers *sources)
{
	size_t count = side->profile->info->sources.count;
	AUTO_FREE bool *has_samples = xcalloc(count, sizeof(*has_samples));

	vector_for_each (sample, &side->profile->samples)
		has_samples[sample->source] |= sample->weight.period > 0;
	for (uint32_t i = 0; i < count; i++)
		if (has_samples[i] && filter_wants_source(filter, source_at(side, i)))
			vector_push(sources, i);
}

/* Tracepoints and the CPU's own counters are numbered by each kernel, so only their names tell. */
static bool count_the_same(const struct compared_recording *old,
			   const struct compared_recording *new)
{
	const struct event_source *a = source_at(old, old->source),
				  *b = source_at(new, new->source);
	enum measure_kind kind = measure_of_source(old->profile, old->source).kind;

	if (kind != measure_of_source(new->profile, new->source).kind)
		return false;
	return kind != MEASURE_EVENTS || strcmp(a->name, b->name) == 0 ||
	       (a->attr.type < PERF_TYPE_MAX && a->attr.type != PERF_TYPE_TRACEPOINT &&
		a->attr.type == b->attr.type && a->attr.config == b->attr.config);
}

static bool pair_sources(struct compared_recording *old, struct compared_recording *new,
			 const source_numbers *sources)
{
	/* An exact name comes first, for a recording that has both cycles:u and cycles:k. */
	vector_for_each (old_source, &sources[SIDE_OLD]) {
		uint32_t best = ALL_SOURCES;

		old->source = *old_source;
		vector_for_each (new_source, &sources[SIDE_NEW]) {
			new->source = *new_source;
			if (count_the_same(old, new) &&
			    (best == ALL_SOURCES || strcmp(source_at(old, old->source)->name,
							   source_at(new, new->source)->name) == 0))
				best = new->source;
		}
		new->source = best;
		if (best != ALL_SOURCES)
			return true;
	}
	return false;
}

static struct error *choose_sources(struct comparison *comparison)
{
	struct compared_recording *old = &comparison->sides[SIDE_OLD];
	struct compared_recording *new = &comparison->sides[SIDE_NEW];
	AUTO_FREE source_numbers old_sources = { 0 }, new_sources = { 0 };

	list_sampled_sources(old, comparison->filter, &old_sources);
	list_sampled_sources(new, comparison->filter, &new_sources);
	if (!old_sources.count || !new_sources.count)
		return error_new("%s has no samples to compare",
				 old_sources.count ? new->path : old->path);
	if (!pair_sources(old, new, (source_numbers[]){ old_sources, new_sources }))
		return error_advise(error_new("%s sampled %s and %s sampled %s, which cannot be "
					      "compared",
					      old->path, source_at(old, old_sources.items[0])->name,
					      new->path,
					      source_at(new, new_sources.items[0])->name),
				    "Record both with the same event: -e, or PERF_EVENT.");
	if (old_sources.count > 1 && new_sources.count > 1)
		log_note("comparing %s, one of %zu events; --event picks another",
			 source_at(old, old->source)->name, old_sources.count);
	return NULL;
}

/* The idle task gains whatever time the program saves. */
static bool keeps_sample(struct comparison *comparison, const struct profile *profile,
			 const struct sample *sample)
{
	bool is_kernel = profile_leaf(profile, sample->stack)->flags & FRAME_KERNEL;
	bool is_idle = tasks_thread(profile->tasks, sample->thread)->tid == 0;

	comparison->omits_idle |= is_idle;
	return !is_idle && sample->weight.period &&
	       !(is_kernel ? comparison->omits_kernel : comparison->omits_user);
}

struct error *comparison_select(struct comparison *comparison)
{
	struct compared_recording *old = &comparison->sides[SIDE_OLD];
	struct compared_recording *new = &comparison->sides[SIDE_NEW];

	TRY(choose_sources(comparison));
	const struct perf_event_attr *a = &source_at(old, old->source)->attr;
	const struct perf_event_attr *b = &source_at(new, new->source)->attr;

	comparison->measure = measure_of_source(new->profile, new->source);
	comparison->omits_kernel = a->exclude_kernel != b->exclude_kernel;
	comparison->omits_user = a->exclude_user != b->exclude_user;
	if (comparison->omits_kernel && comparison->omits_user)
		return error_advise(error_new("one of %s and %s sampled only the kernel, and the "
					      "other only user code",
					      old->path, new->path),
				    "Record both with the same event: -e, or PERF_EVENT.");
	for (struct compared_recording *side = old; side <= new; side++) {
		size_t kept = 0;

		side->selection = filter_select(comparison->filter, side->profile, side->names,
						side->source, SELECT_ALL_CODE);
		vector_for_each (number, &side->selection.samples)
			if (keeps_sample(comparison, side->profile,
					 &side->profile->samples.items[*number]))
				side->selection.samples.items[kept++] = *number;
		side->selection.samples.count = kept;
		if (!kept)
			return error_new("%s has no samples to compare, once the idle task's and "
					 "those that the filters stop are left out",
					 side->path);
	}
	return NULL;
}
