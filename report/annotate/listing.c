#include "private.h"

void listing_add_note(struct listing *listing, bool is_warning, const char *format, ...)
{
	AUTO_BUFFER text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	vector_push(&listing->notes,
		    (struct listing_note){ arena_strdup(&listing->storage, buffer_string(&text)),
					   is_warning });
}

struct listing_row *listing_row_at(const struct listing *listing, uint64_t image_vaddr)
{
	size_t before = sorted_upper_bound(listing->rows.items, listing->rows.count, image_vaddr,
					   image_vaddr);
	struct listing_row *row = before ? &listing->rows.items[before - 1] : NULL;

	return row && image_vaddr - row->image_vaddr < row->bytes.size ? row : NULL;
}

const char *listing_display_name(struct listing *listing, const struct listing_options *options,
				 const char *linked_name)
{
	struct hash_entry *entry = hash_map_get(&listing->names, (uintptr_t)linked_name, 0);

	if (!entry->pointer) {
		AUTO_FREE char *name = symbol_demangle(linked_name);

		entry->pointer =
			arena_strdup(&listing->storage, options->keep_mangled ? linked_name : name);
	}
	return entry->pointer;
}

static void note_origin(struct listing *listing)
{
	struct image *image = listing->subject.image;

	if (!image_code_is_proven(image))
		listing_add_note(listing, true,
				 "Nothing proves that %s is the file that ran. If it is another "
				 "build, the samples are beside the wrong instructions.",
				 image_status(image)->code_path);
	if (listing->subject.is_function && !listing->subject.has_symbol)
		listing_add_note(listing, false,
				 "No symbol covers this function. Its bounds are %s.",
				 listing->subject.has_inferred_bounds ? "inferred from its code"
								      : "from the unwind tables");
	if (!listing->subject.is_function)
		listing_add_note(listing, false,
				 "No symbol covers this code, so it is shown from the first of the "
				 "samples that lie close together to a little past the last.");
	if (image_kind(image) == IMAGE_KERNEL || image_kind(image) == IMAGE_MODULE)
		listing_add_note(listing, false,
				 "The kernel patches some instructions as it runs. These are the "
				 "file's.");
}

struct error *listing_create(const struct subject *subject, const struct listing_options *options,
			     struct listing **listing)
{
	AUTO(listing) *created = xcalloc(1, sizeof(*created));
	AUTO_ELF_LABELS labels = image_read_labels(subject->image);

	created->subject = *subject;
	created->sources = options->sources;
	note_origin(created);
	TRY(listing_disassemble(created, options, &labels));
	listing_name_operands(created, options, &labels);
	listing_find_positions(created, options);
	*listing = TAKE(created);
	return NULL;
}

void listing_weigh(struct listing *listing, const struct annotate_scope *scope, uint32_t source)
{
	const struct profile *profile = scope->profile;
	AUTO_SELECTION selection =
		filter_select(scope->filter, profile, scope->names, source, SELECT_BY_LEAF);

	listing->event = profile->info->sources.items[source].name;
	listing->whole = selection.whole;
	listing->total = (struct weight){ 0 };
	listing->stray_samples = 0;
	vector_for_each (row, &listing->rows)
		row->weight = (struct weight){ 0 };
	vector_for_each (number, &selection.samples) {
		const struct sample *sample = &profile->samples.items[*number];
		const struct frame *leaf = profile_leaf(profile, sample->stack);
		uint64_t image_vaddr;
		struct listing_row *row = subject_holds(&listing->subject, leaf, &image_vaddr)
						  ? listing_row_at(listing, image_vaddr)
						  : NULL;

		if (!row)
			continue;
		weight_add(&row->weight, sample->weight);
		weight_add(&listing->total, sample->weight);
		uint64_t inside = image_vaddr - row->image_vaddr;
		if (row->kind == CODE_DATA ||
		    (inside > (row->kind == CODE_THUMB) && !(leaf->flags & FRAME_RETURN_ADDRESS)))
			listing->stray_samples += sample->weight.samples;
	}
}

const char *listing_source_text(const struct listing *listing, struct source_position position)
{
	return position.file ? source_files_line(listing->sources, position.file, position.line)
			     : NULL;
}

void listing_destroy(struct listing *listing)
{
	vector_release(&listing->rows);
	vector_release(&listing->notes);
	hash_map_release(&listing->names);
	arena_release(&listing->storage);
	free(listing);
}
