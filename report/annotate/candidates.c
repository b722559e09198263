#include "candidates.h"

#include "base/hash_map.h"
#include "symfs/symbols/image_code.h"

bool images_are_one_build(const struct image *a, const struct image *b)
{
	return a == b || (strcmp(image_device_path(a), image_device_path(b)) == 0 &&
			  build_id_equal(image_recorded_id(a), image_recorded_id(b)));
}

/* Those of one name and address come together, with the heaviest first. */
static int compare_places(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return COMPARE(a->extent.size ? a->extent.image_vaddr : a->offset, b->extent.size ? b->extent.image_vaddr : b->offset)
		       ?: strcmp(image_device_path(a->image), image_device_path(b->image))
		       ?: memcmp(image_recorded_id(a->image), image_recorded_id(b->image),
				 sizeof(struct build_id));
}

static int compare_weights(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return COMPARE(b->weight.period, a->weight.period) ?: compare_places(a, b);
}

static void join_twins(struct candidates *candidates)
{
	size_t count = 0;

	vector_sort(&candidates->all, compare_places);
	vector_for_each (candidate, &candidates->all) {
		struct candidate *last = count ? &candidates->all.items[count - 1] : NULL;

		if (last && compare_places(last, candidate) == 0 &&
		    !image_changes_over_time(last->image) &&
		    images_are_one_build(last->image, candidate->image))
			weight_add(&last->weight, candidate->weight);
		else
			candidates->all.items[count++] = *candidate;
	}
	candidates->all.count = count;
}

static struct function_extent extent_of(const struct function *function, const struct frame *frame)
{
	struct function_extent extent;
	uint64_t image_vaddr;

	if (function->symbol)
		return (struct function_extent){ .image_vaddr = function->symbol->image_vaddr,
						 .size = function->symbol->size };
	if (function->grouping == UNNAMED_BY_FUNCTION &&
	    image_offset_to_vaddr(frame->image, frame->offset, &image_vaddr) &&
	    image_find_extent(frame->image, image_vaddr, &extent))
		return extent;
	return (struct function_extent){ 0 };
}

struct candidates candidates_gather(const struct annotate_scope *scope, uint32_t source)
{
	const struct profile *profile = scope->profile;
	AUTO_SELECTION selection =
		filter_select(scope->filter, profile, scope->names, source, SELECT_BY_LEAF);
	AUTO_FREE bool *is_listed = xcalloc(profile->table.frames.count + 1, sizeof(*is_listed));
	struct candidates candidates = { .whole = selection.whole };
	AUTO_HASH_MAP numbers = { 0 };

	vector_reserve(&candidates.all, 1);
	vector_for_each (number, &selection.samples) {
		const struct sample *sample = &profile->samples.items[*number];
		uint32_t frame = profile->table.stacks.items[sample->stack].frame;
		uint32_t function = names_function_of(scope->names, frame);
		struct hash_entry *entry = hash_map_get(&numbers, function, 0);

		if (!entry->number) {
			const struct function *named = names_function(scope->names, function);

			vector_push(&candidates.all,
				    (struct candidate){
					    .image = named->image,
					    .symbol = named->symbol,
					    .extent = extent_of(
						    named, profile_leaf(profile, sample->stack)),
					    .function = function,
					    .offset = profile_leaf(profile, sample->stack)->offset,
				    });
			entry->number = candidates.all.count;
		}
		weight_add(&candidates.all.items[entry->number - 1].weight, sample->weight);
		if (!is_listed[frame])
			vector_push(&candidates.frames, frame);
		is_listed[frame] = true;
	}
	join_twins(&candidates);
	vector_sort(&candidates.all, compare_weights);
	return candidates;
}

void candidates_release(struct candidates *candidates)
{
	vector_release(&candidates->all);
	vector_release(&candidates->frames);
}

static struct error *explain_missing_code(struct image *image)
{
	const struct image_status *status = image_status(image);
	enum image_kind kind = image_kind(image);
	bool is_kernel = kind == IMAGE_KERNEL || kind == IMAGE_MODULE;
	const char *remedy = kind == IMAGE_KERNEL
				     ? "Give the vmlinux of the kernel that is on the device with "
				       "--vmlinux or PERF_VMLINUX."
			     : kind == IMAGE_MODULE ? "Add the module's .ko file to the symfs."
						    : "Add the file that ran to the symfs.";

	if (image_holds_labels(image))
		return error_new("it is the name of a wait, and has no sampled instructions");
	if (image_debug_elf(image) || (!is_kernel && status->debug_path))
		return error_advise(
			error_new("%s has only debug information, and no code", status->debug_path),
			"%s", remedy);
	if (!is_kernel && status->reason)
		return error_advise(error_new("%s", status->reason), "%s",
				    status->remedy ?: remedy);
	if (status->reason &&
	    (status->verdict == IMAGE_PROVEN || status->verdict == IMAGE_MISMATCHED))
		return error_advise(error_new("%s", status->reason), "%s", remedy);
	return error_advise(error_new("its code is in %s, which was not found",
				      kind == IMAGE_KERNEL ? "vmlinux" : image_device_path(image)),
			    "%s", remedy);
}

/* The kernel names code that is in no file, and the file's addresses need not be the real ones. */
static bool file_has_function(const struct candidate *candidate)
{
	const struct symbol *symbols;
	size_t count = image_symbols(candidate->image, &symbols);

	if (!candidate->symbol)
		return false;
	size_t before =
		sorted_upper_bound(symbols, count, image_vaddr, candidate->symbol->image_vaddr);
	return before && symbols[before - 1].image_vaddr == candidate->symbol->image_vaddr;
}

struct error *candidate_check(const struct candidate *candidate)
{
	struct image *image = candidate->image;
	enum image_kind kind = image_kind(image);
	uint64_t image_vaddr;

	if (kind == IMAGE_JIT)
		return error_advise(
			error_new("it is code that a JIT compiler generated at run time, "
				  "and perfrig reads instructions from ELF files only"),
			"The runtime can print it, as `node --print-opt-code` does.");
	if (!image_code_elf(image))
		return explain_missing_code(image);
	if ((kind == IMAGE_KERNEL || kind == IMAGE_MODULE) && !file_has_function(candidate))
		return error_new("%s",
				 image_status(image)->reason
					 ?: "the kernel's files do not have it, as with a BPF "
					    "program or other code that is made at run time");
	if (!image_offset_to_vaddr(image, candidate->offset, &image_vaddr) ||
	    !image_bytes_at(image, candidate->symbol ? candidate->symbol->image_vaddr : image_vaddr)
		     .size)
		return error_new("%s has no code at that address", image_status(image)->code_path);
	if (candidate->extent.size > SUBJECT_MAX_SIZE)
		return error_new("it is over the limit of %" PRIu64 " MiB of code",
				 SUBJECT_MAX_SIZE >> 20);
	return NULL;
}
