/* Counts the samples that lack names or callers, and finds the image at fault. */
#include "report/query/trust.h"

#include "base/hash_map.h"

static int compare_images(const void *left, const void *right)
{
	const struct image_trust *a = left, *b = right;

	if (a->unnamed != b->unnamed)
		return COMPARE(b->unnamed, a->unnamed);
	if (a->samples != b->samples)
		return COMPARE(b->samples, a->samples);
	return COMPARE(image_index(a->image), image_index(b->image));
}

struct name_trust name_trust_compute(const struct profile *profile, struct names *names)
{
	size_t image_count = image_set_count(profile->images);
	AUTO_FREE struct image_trust *by_index = xcalloc(image_count, sizeof(*by_index));
	AUTO_FREE uint64_t *by_frame = xcalloc(profile->table.frames.count, sizeof(*by_frame));
	struct name_trust trust = { .profile = profile,
				    .names = names,
				    .groups_by_function =
					    names_options(names)->unnamed == UNNAMED_BY_FUNCTION };

	vector_for_each (sample, &profile->samples)
		by_frame[profile->table.stacks.items[sample->stack].frame] +=
			sample->weight.samples;
	for (uint32_t frame = 0; frame < profile->table.frames.count; frame++) {
		struct image *owner = image_forebear(profile->table.frames.items[frame].image);
		struct image_trust *image = &by_index[image_index(owner)];
		uint64_t samples = by_frame[frame];

		image->image = owner;
		if (!samples)
			continue;
		const struct function *function =
			names_function(names, names_function_of(names, frame));

		trust.samples += samples;
		image->samples += samples;
		*(function->linked_name ? &trust.named : &image->unnamed) += samples;
		if (!function->linked_name && function->grouping == UNNAMED_BY_FUNCTION)
			*(function->has_inferred_bounds ? &image->by_code : &image->by_tables) +=
				samples;
	}
	for (size_t i = 0; i < image_count; i++)
		if (by_index[i].image)
			vector_push(&trust.images, by_index[i]);
	vector_sort(&trust.images, compare_images);
	return trust;
}

uint64_t samples_with_frames(const struct profile *profile, const bool *is_marked)
{
	const struct stack_table *table = &profile->table;
	AUTO_FREE bool *has_mark = xcalloc(table->stacks.count, sizeof(*has_mark));
	uint64_t count = 0;

	for (size_t i = STACK_END_COUNT; i < table->stacks.count; i++)
		has_mark[i] = has_mark[table->stacks.items[i].parent] ||
			      is_marked[table->stacks.items[i].frame];
	vector_for_each (sample, &profile->samples)
		count += has_mark[sample->stack] ? sample->weight.samples : 0;
	return count;
}

char *name_trust_unnamed_share(const struct name_trust *trust, const struct image_trust *image)
{
	const struct stack_table *table = &trust->profile->table;
	double percent = percent_of(image->unnamed, trust->samples);

	if (percent >= LEAST_SHOWN_PERCENT)
		return xasprintf("%.1f%% of samples", percent);
	AUTO_FREE bool *is_in_image = xcalloc(table->frames.count, sizeof(*is_in_image));

	for (size_t i = 0; i < table->frames.count; i++)
		is_in_image[i] = image_forebear(table->frames.items[i].image) == image->image;
	uint64_t count = samples_with_frames(trust->profile, is_in_image);

	percent = percent_of(count, trust->samples);
	if (percent >= LEAST_SHOWN_PERCENT)
		return xasprintf("Callers in %.1f%% of samples", percent);
	return count ? xasprintf("Frames in %" PRIu64 " of %" PRIu64 " samples", count,
				 trust->samples)
		     : NULL;
}

bool name_trust_has_mismatch(const struct name_trust *trust)
{
	vector_for_each (image, &trust->images)
		if (image_status(image->image)->verdict == IMAGE_MISMATCHED)
			return true;
	return false;
}

void name_trust_release(struct name_trust *trust)
{
	vector_release(&trust->images);
}

/* The frame at fault is the outermost one, or the one whose caller was guessed. */
struct stack_verdict {
	uint32_t frame_at_fault;
	uint8_t end;
	bool is_guess;
};

static uint32_t last_flags(const struct stack_table *table, uint32_t stack)
{
	return table->frames.items[table->stacks.items[stack].frame].flags;
}

static struct stack_verdict *judge_stacks(const struct stack_table *table)
{
	struct stack_verdict *verdicts = xcalloc(table->stacks.count, sizeof(*verdicts));

	for (size_t i = STACK_END_COUNT; i < table->stacks.count; i++) {
		struct stack stack = table->stacks.items[i];

		if (stack_is_root(stack.parent))
			verdicts[i] = (struct stack_verdict){ stack.frame, stack.parent, false };
		else if (last_flags(table, stack.parent) & FRAME_GUESSED)
			verdicts[i] = (struct stack_verdict){
				stack.frame, frame_guess_cause(last_flags(table, stack.parent)),
				true
			};
		else
			verdicts[i] = verdicts[stack.parent];
	}
	return verdicts;
}

static int compare_faults(const void *left, const void *right)
{
	const struct stack_fault *a = left, *b = right;

	if (a->samples != b->samples)
		return COMPARE(b->samples, a->samples);
	return a->image != b->image ? COMPARE(image_index(a->image), image_index(b->image))
				    : COMPARE(a->end * 2 + a->is_guess, b->end * 2 + b->is_guess);
}

struct stack_trust stack_trust_compute(const struct profile *profile)
{
	AUTO_FREE struct stack_verdict *verdicts = judge_stacks(&profile->table);
	AUTO_HASH_MAP fault_numbers = { 0 };
	struct stack_trust trust = { 0 };

	vector_reserve(&trust.faults, STACK_END_COUNT);
	vector_for_each (sample, &profile->samples) {
		struct stack_verdict verdict = verdicts[sample->stack];
		uint64_t count = sample->weight.samples;

		/* Most events of `--trace` are not meant to have stacks. */
		if (profile->info->traced &&
		    !(profile->info->sources.items[sample->source].attr.sample_type &
		      PERF_SAMPLE_CALLCHAIN))
			continue;
		trust.samples += count;
		if (verdict.end == STACK_COMPLETE) {
			trust.complete += count;
			continue;
		}
		*(verdict.is_guess ? &trust.guessed : &trust.cut) += count;
		struct image *image = profile->table.frames.items[verdict.frame_at_fault].image;
		struct hash_entry *entry = hash_map_get(&fault_numbers, image_index(image),
							verdict.end * 2 + verdict.is_guess);
		if (!entry->number) {
			vector_push(&trust.faults, (struct stack_fault){ image, verdict.end,
									 verdict.is_guess, 0 });
			entry->number = trust.faults.count;
		}
		trust.faults.items[entry->number - 1].samples += count;
	}
	vector_sort(&trust.faults, compare_faults);
	return trust;
}

void stack_trust_release(struct stack_trust *trust)
{
	vector_release(&trust->faults);
}
