#include "report/annotate/subject.h"

#include "base/hash_map.h"
#include "base/log.h"
#include "matching.h"
#include "symfs/symbols/image_code.h"

/* Samples with no name that lie this close are taken to be in one piece of code. */
#define MAX_GAP 128
/* A loop's branch tends to come just after its last sample. */
#define STRETCH_TAIL 64

bool subject_holds(const struct subject *subject, const struct frame *frame, uint64_t *image_vaddr)
{
	if (!images_are_one_build(subject->image, frame->image) ||
	    !image_offset_to_vaddr(frame->image, frame->offset, image_vaddr) ||
	    *image_vaddr - subject->image_vaddr >= subject->size)
		return false;
	const struct symbol *symbol = image_find_symbol(frame->image, *image_vaddr);

	return subject->has_symbol ? symbol && symbol->image_vaddr == subject->image_vaddr
				   : !symbol;
}

struct sampled_place {
	uint64_t image_vaddr;
	bool is_named;
};

static int compare_places(const void *left, const void *right)
{
	const struct sampled_place *a = left, *b = right;

	return COMPARE(a->image_vaddr, b->image_vaddr);
}

static bool are_neighbours(const struct sampled_place *pair)
{
	return !pair[0].is_named && !pair[1].is_named &&
	       pair[1].image_vaddr - pair[0].image_vaddr <= MAX_GAP;
}

/* Nothing says where such code starts, but a sample is known to be at an instruction. */
static void grow_stretch(const struct annotate_scope *scope, const struct candidates *candidates,
			 struct subject *subject)
{
	AUTO_VECTOR(struct sampled_place) places = { 0 };
	uint64_t middle = subject->image_vaddr, image_vaddr;

	vector_push(&places, (struct sampled_place){ middle, false });
	vector_for_each (number, &candidates->frames) {
		const struct frame *frame = &scope->profile->table.frames.items[*number];

		if (images_are_one_build(frame->image, subject->image) &&
		    image_offset_to_vaddr(frame->image, frame->offset, &image_vaddr) &&
		    image_vaddr - (middle - SUBJECT_MAX_SIZE / 4) < SUBJECT_MAX_SIZE / 2)
			vector_push(&places,
				    (struct sampled_place){
					    frame_around(frame, image_vaddr).value,
					    image_find_symbol(frame->image, image_vaddr) != NULL,
				    });
	}
	vector_sort(&places, compare_places);
	size_t last = sorted_upper_bound(places.items, places.count, image_vaddr, middle) - 1;
	size_t first = last;

	while (first && are_neighbours(&places.items[first - 1]))
		first--;
	while (last + 1 < places.count && are_neighbours(&places.items[last]))
		last++;
	uint64_t end = places.items[last].image_vaddr + 1;
	for (int i = 1; i < STRETCH_TAIL && !image_find_symbol(subject->image, end); i++)
		end++;
	subject->image_vaddr = places.items[first].image_vaddr;
	subject->size = end - subject->image_vaddr;
}

static struct subject subject_of(const struct annotate_scope *scope,
				 const struct candidates *candidates,
				 const struct candidate *candidate)
{
	struct subject subject = { .image = candidate->image,
				   .name = names_display(scope->names, candidate->function),
				   .has_symbol = candidate->symbol != NULL,
				   .is_function = candidate->symbol || candidate->extent.size,
				   .has_inferred_bounds = candidate->extent.is_inferred };

	if (subject.has_inferred_bounds)
		subject.inferred_kind = candidate->extent.is_thumb ? CODE_THUMB : CODE_ARM;
	if (subject.is_function) {
		subject.image_vaddr = candidate->extent.image_vaddr;
		subject.size = candidate->extent.size;
	} else if (image_offset_to_vaddr(subject.image, candidate->offset, &subject.image_vaddr)) {
		grow_stretch(scope, candidates, &subject);
	}
	subject.size = MIN(subject.size, image_bytes_at(subject.image, subject.image_vaddr).size);
	return subject;
}

static struct error *check(const struct annotate_scope *scope, const struct candidates *candidates,
			   const struct candidate *candidate)
{
	return error_context(candidate_check(candidate), "cannot annotate %s (%.2f%%, in %s)",
			     names_display(scope->names, candidate->function),
			     percent_of(candidate->weight.period, candidates->whole.period),
			     image_short_name(candidate->image));
}

static struct error *choose_hottest(const struct annotate_scope *scope,
				    const struct candidates *candidates, struct subject *subject)
{
	AUTO(error) *of_hottest = check(scope, candidates, candidates->all.items);

	vector_for_each (candidate, &candidates->all) {
		AUTO(error) *error = candidate_check(candidate);

		if (error)
			continue;
		*subject = subject_of(scope, candidates, candidate);
		if (of_hottest)
			log_warning("%s\n%s%sThis is the hottest function whose code is at hand.",
				    of_hottest->message, of_hottest->advice ?: "",
				    of_hottest->advice ? "\n" : "");
		return NULL;
	}
	return TAKE(of_hottest);
}

static struct error *choose_match(const struct annotate_scope *scope,
				  const struct candidates *candidates, const char *wanted,
				  enum match_kind kind, const match_list *matches,
				  struct subject *subject)
{
	/* Choosing among them would be in vain if none can be shown. */
	vector_for_each (match, matches) {
		AUTO(error) *error = candidate_check(*match);

		if (!error && matches->count > 1)
			return matches_explain_many(candidates, wanted, kind, matches);
	}
	TRY(check(scope, candidates, matches->items[0]));
	*subject = subject_of(scope, candidates, matches->items[0]);
	if (kind == MATCH_INLINED)
		log_note("%s was inlined into %s, which is shown", wanted, subject->name);
	return NULL;
}

struct error *subject_choose(const struct annotate_scope *scope, const char *wanted,
			     struct subject *subject)
{
	AUTO(error) *first_miss = NULL;

	for (size_t i = 0; i < scope->source_count; i++) {
		AUTO_CANDIDATES candidates = candidates_gather(scope, scope->sources[i]);
		AUTO_FREE match_list matches = { 0 };

		if (!candidates.all.count)
			continue;
		if (!wanted)
			return choose_hottest(scope, &candidates, subject);
		enum match_kind kind = matches_find(scope, &candidates, wanted, &matches);
		if (kind != MATCH_NONE)
			return choose_match(scope, &candidates, wanted, kind, &matches, subject);
		if (!first_miss)
			first_miss = matches_explain_none(scope, &candidates, wanted);
	}
	return TAKE(first_miss) ?: error_new("there are no samples to annotate");
}

static bool frame_is_in(struct names *names, uint32_t frame, uint32_t function)
{
	struct location_list locations = names_locations_of(names, frame);

	for (size_t i = 0; i < locations.count; i++)
		if (names_location(names, locations.items[i])->function == function)
			return true;
	return false;
}

/* Two images of one file have one candidate, so a function is known by its path and its start. */
static uint64_t start_of(const struct function *function)
{
	return function->symbol ? function->symbol->image_vaddr : function->offset;
}

struct error *subject_holding(const struct annotate_scope *scope, uint32_t function,
			      struct subject *subject)
{
	AUTO_CANDIDATES candidates = candidates_gather(scope, scope->sources[0]);
	AUTO_HASH_MAP holders = { 0 };

	if (function_is_whole_library(names_function(scope->names, function)))
		return error_advise(error_new("this row is all the unnamed code of a library"),
				    "Leave out --unnamed library.");
	vector_for_each (frame, &candidates.frames) {
		if (!frame_is_in(scope->names, *frame, function))
			continue;
		const struct function *holder =
			names_function(scope->names, names_function_of(scope->names, *frame));

		hash_map_number(&holders, start_of(holder),
				(uintptr_t)image_device_path(holder->image));
	}
	vector_for_each (candidate, &candidates.all) {
		const struct function *holder = names_function(scope->names, candidate->function);

		if (hash_map_find(&holders, start_of(holder),
				  (uintptr_t)image_device_path(holder->image))) {
			TRY(check(scope, &candidates, candidate));
			*subject = subject_of(scope, &candidates, candidate);
			return NULL;
		}
	}
	return error_new("%s has no samples of its own", names_display(scope->names, function));
}
