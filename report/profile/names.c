/* Interns the functions and source locations that frames stand for. */
#include "report/profile/names.h"

#include "base/hash_map.h"
#include "base/string_table.h"
#include "symfs/symbols/image_code.h"

struct known_function {
	struct function function;
	const char *display_name;      /* NULL until it is shown */
	const uint32_t *bare_location; /* with no line; NULL until it is used */
};

struct named_frame {
	uint32_t function_plus_one;
	struct location_list locations;
};

enum function_key_kind {
	KEY_SYMBOL,
	KEY_INLINED,
	KEY_UNNAMED_FUNCTION,
	KEY_ADDRESS,
	KEY_LIBRARY,
};

struct names {
	const struct profile *profile;
	struct names_options options;
	VECTOR(struct named_frame) frames;
	VECTOR(struct known_function) functions;
	VECTOR(struct location) locations;
	struct hash_map function_numbers, location_numbers;
	struct string_table strings;
	struct arena storage;
	uint32_t last_function; /* Neighbouring frames often share it. */
};

struct names *names_create(const struct profile *profile, const struct names_options *options)
{
	struct names names = { .profile = profile, .options = *options };

	vector_extend_to(&names.frames, profile->table.frames.count);
	return xmemdup(&names, sizeof(names));
}

const struct names_options *names_options(const struct names *names)
{
	return &names->options;
}

/* `identity` tells the function from the others of its kind in its image. */
static uint32_t intern_function(struct names *names, const struct frame *frame,
				enum function_key_kind kind, uint64_t identity,
				struct function function)
{
	function.image = image_forebear(frame->image);
	function.is_kernel = frame->flags & FRAME_KERNEL;
	struct hash_entry *entry = hash_map_get(&names->function_numbers, identity,
						(uint64_t)image_index(function.image) << 8 |
							kind << 1 | function.is_kernel);

	if (!entry->number) {
		vector_push(&names->functions, (struct known_function){ .function = function });
		entry->number = names->functions.count;
	}
	return entry->number - 1;
}

static bool is_last_function(const struct names *names, const struct frame *frame,
			     const struct symbol *symbol)
{
	const struct function *last =
		names->functions.count ? names_function(names, names->last_function) : NULL;

	return last && last->symbol == symbol && last->image == frame->image &&
	       last->is_kernel == !!(frame->flags & FRAME_KERNEL);
}

/* `image_vaddr` is NULL where the image's layout is unknown. */
static uint32_t intern_unnamed(struct names *names, const struct frame *frame,
			       const uint64_t *image_vaddr)
{
	bool by_function = names->options.unnamed == UNNAMED_BY_FUNCTION;
	uint64_t offset = frame_shown_offset(frame);
	struct function_extent extent;

	if (by_function && image_vaddr && image_find_extent(frame->image, *image_vaddr, &extent)) {
		offset = frame->offset - (*image_vaddr - extent.image_vaddr);
		return intern_function(
			names, frame, KEY_UNNAMED_FUNCTION, offset,
			(struct function){ .offset = offset,
					   .grouping = UNNAMED_BY_FUNCTION,
					   .has_inferred_bounds = extent.is_inferred });
	}
	if (by_function ? names->options.joins_strays
			: names->options.unnamed == UNNAMED_BY_LIBRARY)
		return intern_function(names, frame, KEY_LIBRARY, 0,
				       (struct function){ .grouping = UNNAMED_BY_LIBRARY });
	return intern_function(
		names, frame, KEY_ADDRESS, offset,
		(struct function){ .offset = offset, .grouping = UNNAMED_BY_ADDRESS });
}

uint32_t names_function_of(struct names *names, uint32_t frame_number)
{
	const struct frame *frame = &names->profile->table.frames.items[frame_number];
	struct named_frame *named = &names->frames.items[frame_number];
	uint64_t image_vaddr;

	if (named->function_plus_one)
		return named->function_plus_one - 1;
	bool is_placed = image_offset_to_vaddr(frame->image, frame->offset, &image_vaddr);
	const struct symbol *symbol =
		is_placed ? image_find_symbol(frame->image, image_vaddr) : NULL;

	if (!symbol)
		names->last_function =
			intern_unnamed(names, frame, is_placed ? &image_vaddr : NULL);
	else if (!is_last_function(names, frame, symbol))
		names->last_function = intern_function(
			names, frame, KEY_SYMBOL, (uintptr_t)symbol,
			(struct function){ .linked_name = symbol->name, .symbol = symbol });
	named->function_plus_one = names->last_function + 1;
	return names->last_function;
}

static uint32_t intern_inlined(struct names *names, const struct frame *frame, const char *name)
{
	return intern_function(names, frame, KEY_INLINED,
			       string_table_intern(&names->strings, name),
			       (struct function){ .linked_name = name, .is_inlined = true });
}

static const uint32_t *bare_location(struct names *names, uint32_t function)
{
	struct known_function *known = &names->functions.items[function];
	uint32_t number = names->locations.count;

	if (!known->bare_location) {
		vector_push(&names->locations, (struct location){ .function = function });
		known->bare_location = arena_memdup(&names->storage, &number, sizeof(number));
	}
	return known->bare_location;
}

static uint32_t intern_location(struct names *names, uint32_t function,
				const struct source_frame *source)
{
	if (!names->options.lines || !source->file || !source->line)
		return *bare_location(names, function);
	struct location location = { function, source->line,
				     string_table_get(
					     &names->strings,
					     string_table_intern(&names->strings, source->file)) };
	struct hash_entry *entry =
		hash_map_get(&names->location_numbers, (uint64_t)function << 32 | location.line,
			     (uintptr_t)location.file);
	if (!entry->number) {
		vector_push(&names->locations, location);
		entry->number = names->locations.count;
	}
	return entry->number - 1;
}

struct location_list names_locations_of(struct names *names, uint32_t frame_number)
{
	const struct frame *frame = &names->profile->table.frames.items[frame_number];
	struct location_list *list = &names->frames.items[frame_number].locations;
	const struct source_frame *sources = NULL;
	size_t depth = 0, count = 0;
	uint64_t image_vaddr;

	if (list->count)
		return *list;
	if ((names->options.inline_frames || names->options.lines) &&
	    image_offset_to_vaddr(frame->image, frame->offset, &image_vaddr))
		depth = image_find_source(frame->image, image_vaddr, &sources);
	if (!names->options.inline_frames)
		depth = MIN(depth, 1);
	uint32_t function = names_function_of(names, frame_number);

	if (!depth)
		return *list = (struct location_list){ bare_location(names, function), 1 };
	uint32_t *items = arena_alloc(&names->storage, depth * sizeof(*items));
	items[count++] = intern_location(names, function, &sources[--depth]);
	while (depth--)
		if (sources[depth].function)
			items[count++] = intern_location(
				names, intern_inlined(names, frame, sources[depth].function),
				&sources[depth]);
	return *list = (struct location_list){ items, count };
}

const struct function *names_function(const struct names *names, uint32_t function)
{
	return &names->functions.items[function].function;
}

const struct location *names_location(const struct names *names, uint32_t location)
{
	return &names->locations.items[location];
}

static const char *unnamed_label(struct names *names, const struct function *function)
{
	return function_is_whole_library(function)
		       ? unnamed_library_label(&names->storage, image_short_name(function->image))
		       : unnamed_address_label(&names->storage, function->offset);
}

const char *names_display(struct names *names, uint32_t function)
{
	struct known_function *known = &names->functions.items[function];
	const char *linked_name = known->function.linked_name;

	if (known->display_name)
		return known->display_name;
	if (!linked_name)
		return known->display_name = unnamed_label(names, &known->function);
	if (names->options.keep_mangled)
		return known->display_name = linked_name;
	/* Each recording reads as it does in the tool that made it. */
	AUTO_FREE char *demangled = names->profile->info->producer == PRODUCER_SIMPLEPERF
					    ? symbol_demangle_with_parameters(linked_name)
					    : symbol_demangle(linked_name);
	return known->display_name = arena_strdup(&names->storage, demangled);
}

void names_destroy(struct names *names)
{
	if (!names)
		return;
	vector_release(&names->frames);
	vector_release(&names->functions);
	vector_release(&names->locations);
	hash_map_release(&names->function_numbers);
	hash_map_release(&names->location_numbers);
	string_table_release(&names->strings);
	arena_release(&names->storage);
	free(names);
}
