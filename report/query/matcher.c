/* Pairs the libraries and functions of two recordings by their stable names. */
#include "matcher.h"

#include "base/hash_map.h"
#include "base/text.h"
#include "report/query/stable_names.h"

#define NONE UINT32_MAX

/* Fewer names in one recording would make time seem to move from one function to another. */
enum naming {
	NAMING_ABSENT, /* The recording never met the library. */
	NAMING_FULL,
	NAMING_EXPORTED,
	NAMING_NONE,
};

struct library {
	enum naming naming[SIDE_COUNT];
	const char *shown_name;
	const struct build_id *id;
	bool has_several_builds; /* or may have */
};

/* One recording's function. */
struct member {
	enum side side;
	uint32_t function, library, row;
	uint32_t next; /* in its family */
};

/* The members with one name in one library. */
struct family {
	uint32_t name, library, first, last;
	uint32_t counts[SIDE_COUNT];
	bool is_unnamed, has_address;
};

struct matcher {
	struct comparison *comparison;
	struct string_table library_names, names;
	struct hash_map image_libraries;
	VECTOR(struct library) libraries;
	VECTOR(struct member) members;
	VECTOR(struct family) families;
	VECTOR(uint32_t) member_numbers[SIDE_COUNT]; /* by function, plus one */
};

struct matcher *matcher_create(struct comparison *comparison)
{
	return xmemdup(&(struct matcher){ .comparison = comparison }, sizeof(struct matcher));
}

static const char *keep(struct matcher *matcher, const char *text)
{
	return string_table_get(&matcher->comparison->strings,
				string_table_intern(&matcher->comparison->strings, text));
}

static const struct function *function_of(const struct matcher *matcher,
					  const struct member *member)
{
	return names_function(matcher->comparison->sides[member->side].names, member->function);
}

static enum naming naming_of(struct image *image)
{
	const struct image_status *status = image_status(image);

	if (status->verdict == IMAGE_MISSING || status->verdict == IMAGE_MISMATCHED)
		return NAMING_NONE;
	return status->has_symbols ? NAMING_FULL : NAMING_EXPORTED;
}

static uint32_t find_library(struct matcher *matcher, enum side side, struct image *image)
{
	struct hash_entry *entry =
		hash_map_get(&matcher->image_libraries, side, image_index(image));

	if (entry->number)
		return entry->number - 1;
	AUTO_FREE char *name = stable_library_name(image_short_name(image));
	uint32_t number = string_table_intern(&matcher->library_names, name);

	vector_extend_to(&matcher->libraries, (size_t)number + 1);
	struct library *library = &matcher->libraries.items[number];
	enum naming naming = naming_of(image);

	library->naming[side] = MAX(library->naming[side], naming);
	library->shown_name =
		keep(matcher, image_kind(image) == IMAGE_JIT ? name : image_short_name(image));
	library->id = library->id ?: image_recorded_id(image);
	library->has_several_builds |=
		!library->id->size || !build_id_equal(library->id, image_recorded_id(image));
	entry->number = number + 1;
	return number;
}

void matcher_add(struct matcher *matcher, enum side side, uint32_t function)
{
	struct member member = { .side = side, .function = function, .next = NONE };

	vector_extend_to(&matcher->member_numbers[side], (size_t)function + 1);
	if (matcher->member_numbers[side].items[function])
		return;
	member.library = find_library(matcher, side, function_of(matcher, &member)->image);
	vector_push(&matcher->members, member);
	matcher->member_numbers[side].items[function] = matcher->members.count;
}

static bool is_in_both(const struct library *library)
{
	return library->naming[SIDE_OLD] && library->naming[SIDE_NEW];
}

static bool is_taken_whole(const struct library *library)
{
	return is_in_both(library) && library->naming[SIDE_OLD] != library->naming[SIDE_NEW];
}

static char *stable_linked_name(const struct function *function)
{
	return image_kind(function->image) == IMAGE_JIT ? xstrdup(function->linked_name)
							: stable_symbol_name(function->linked_name);
}

/* Addresses move with each build, so only one build's unnamed code can be paired by them. */
static bool is_paired_by_address(const struct matcher *matcher, const struct member *member)
{
	const struct library *library = &matcher->libraries.items[member->library];
	const struct function *function = function_of(matcher, member);

	return !function->linked_name && !function_is_whole_library(function) &&
	       !matcher->comparison->joins_unnamed && is_in_both(library) &&
	       !is_taken_whole(library) && !library->has_several_builds;
}

static struct family family_for(struct matcher *matcher, const struct member *member)
{
	if (is_paired_by_address(matcher, member)) {
		const char *label = names_display(matcher->comparison->sides[member->side].names,
						  member->function);

		matcher->comparison->parts_unnamed = true;
		return (struct family){ .name = string_table_intern(&matcher->names, label),
					.library = member->library,
					.first = NONE,
					.is_unnamed = true,
					.has_address = true };
	}
	const struct function *function = function_of(matcher, member);
	bool is_whole = is_taken_whole(&matcher->libraries.items[member->library]);
	bool is_unnamed = is_whole || !function->linked_name;
	AUTO_FREE char *linked_name = is_unnamed ? NULL : stable_linked_name(function);
	AUTO_FREE char *name = is_unnamed ? xstrdup(is_whole ? "[whole library]" : UNNAMED_IN_ROW)
					  : symbol_demangle(linked_name);

	return (struct family){ .name = string_table_intern(&matcher->names, name),
				.library = member->library,
				.first = NONE,
				.is_unnamed = is_unnamed };
}

static void append_members(struct matcher *matcher, struct family *family, uint32_t first,
			   uint32_t last)
{
	*(family->first == NONE ? &family->first : &matcher->members.items[family->last].next) =
		first;
	family->last = last;
}

static void form_families(struct matcher *matcher)
{
	AUTO_HASH_MAP numbers = { 0 };

	vector_reserve(&matcher->families, 1);
	for (uint32_t i = 0; i < matcher->members.count; i++) {
		struct family wanted = family_for(matcher, &matcher->members.items[i]);
		struct hash_entry *entry = hash_map_get(&numbers, wanted.library, wanted.name);

		if (!entry->number) {
			vector_push(&matcher->families, wanted);
			entry->number = matcher->families.count;
		}
		struct family *family = &matcher->families.items[entry->number - 1];

		family->counts[matcher->members.items[i].side]++;
		append_members(matcher, family, i, i);
	}
}

/* A name that only the old has in one library, and only the new in another, moved or was renamed.
 */
static void join_moved_families(struct matcher *matcher)
{
	struct strays {
		struct family *family[SIDE_COUNT];
		uint32_t counts[SIDE_COUNT];
	};
	size_t name_count = matcher->names.strings.count;
	AUTO_FREE struct strays *by_name = xcalloc(name_count, sizeof(*by_name));

	vector_for_each (family, &matcher->families) {
		enum side side = family->counts[SIDE_OLD] ? SIDE_OLD : SIDE_NEW;

		if (family->counts[!side] ||
		    (family->is_unnamed && is_in_both(&matcher->libraries.items[family->library])))
			continue;
		by_name[family->name].family[side] = family;
		by_name[family->name].counts[side]++;
	}
	for (struct strays *strays = by_name; strays < by_name + name_count; strays++) {
		struct family *old = strays->family[SIDE_OLD], *new = strays->family[SIDE_NEW];

		if (strays->counts[SIDE_OLD] != 1 || strays->counts[SIDE_NEW] != 1)
			continue;
		append_members(matcher, new, old->first, old->last);
		new->counts[SIDE_OLD] = old->counts[SIDE_OLD];
		old->first = NONE;
	}
}

static struct member *member_at(const struct matcher *matcher, uint32_t number)
{
	return number == NONE ? NULL : &matcher->members.items[number];
}

static uint32_t add_row(struct matcher *matcher, const struct family *family, const char *name)
{
	const char *library = matcher->libraries.items[family->library].shown_name;
	struct compared_function function = { .name = keep(matcher, name), .library = library };

	function.frame_name =
		family->is_unnamed && !family->has_address
			? unnamed_library_label(&matcher->comparison->strings.storage, library)
			: function.name;
	vector_push(&matcher->comparison->functions, function);
	return matcher->comparison->functions.count - 1;
}

static const char *source_file_of(const struct function *function)
{
	const struct source_frame *frames = NULL;
	size_t depth = image_find_source(function->image, function->symbol->image_vaddr, &frames);

	return depth && frames[depth - 1].file ? path_basename(frames[depth - 1].file) : "";
}

/* Overloads differ in their signature, and static functions in their file. */
struct variants {
	struct string_table signatures, files;
	struct hash_map sides; /* for each pair of them, a bit for each side that has it */
};

static void release_variants(struct variants *variants)
{
	string_table_release(&variants->signatures);
	string_table_release(&variants->files);
	hash_map_release(&variants->sides);
}

/* Leaves each member's variant in its row. Fails for a family that has inlined copies. */
static bool find_variants(struct matcher *matcher, const struct family *family,
			  struct variants *variants)
{
	for (struct member *member = member_at(matcher, family->first); member;
	     member = member_at(matcher, member->next)) {
		const struct function *function = function_of(matcher, member);

		if (!function->symbol)
			return false;
		AUTO_FREE char *linked_name = stable_linked_name(function);
		AUTO_FREE char *signature = symbol_demangle_with_parameters(linked_name);
		struct hash_entry *entry = hash_map_get(
			&variants->sides, string_table_intern(&variants->signatures, signature),
			string_table_intern(&variants->files, source_file_of(function)));

		entry->number |= 1U << member->side;
		member->row = entry - variants->sides.entries.items;
	}
	return true;
}

/* Where one variant is gone and another is new, it may be one function that changed its file. */
static bool variants_correspond(const struct variants *variants)
{
	size_t counts[1 << SIDE_COUNT] = { 0 };

	vector_for_each (entry, &variants->sides.entries)
		counts[entry->number]++;
	return counts[1 << SIDE_OLD | 1 << SIDE_NEW] > 1 &&
	       !(counts[1 << SIDE_OLD] && counts[1 << SIDE_NEW]);
}

static bool add_variant_rows(struct matcher *matcher, const struct family *family)
{
	CLEANUP(release_variants) struct variants variants = { 0 };
	uint32_t first_row = matcher->comparison->functions.count;

	if (family->is_unnamed || family->counts[SIDE_OLD] < 2 || family->counts[SIDE_NEW] < 2 ||
	    !find_variants(matcher, family, &variants) || !variants_correspond(&variants))
		return false;
	vector_for_each (entry, &variants.sides.entries) {
		const char *file = string_table_get(&variants.files, entry->subkey);
		AUTO_BUFFER name = { 0 };

		buffer_append_string(&name,
				     variants.signatures.strings.count > 1
					     ? string_table_get(&variants.signatures, entry->key)
					     : string_table_get(&matcher->names, family->name));
		if (variants.files.strings.count > 1 && *file)
			buffer_printf(&name, " (%s)", file);
		add_row(matcher, family, buffer_string(&name));
	}
	for (struct member *member = member_at(matcher, family->first); member;
	     member = member_at(matcher, member->next))
		member->row += first_row;
	return true;
}

void matcher_finish(struct matcher *matcher)
{
	struct comparison *comparison = matcher->comparison;

	form_families(matcher);
	join_moved_families(matcher);
	vector_for_each (family, &matcher->families) {
		if (family->first == NONE || add_variant_rows(matcher, family))
			continue;
		uint32_t row =
			add_row(matcher, family, string_table_get(&matcher->names, family->name));
		const struct library *library = &matcher->libraries.items[family->library];

		for (struct member *member = member_at(matcher, family->first); member;
		     member = member_at(matcher, member->next))
			member->row = row;
		if (is_taken_whole(library))
			vector_push(
				&comparison->whole_libraries,
				(struct whole_library){
					row, library->naming[SIDE_OLD] > library->naming[SIDE_NEW]
						     ? SIDE_OLD
						     : SIDE_NEW });
	}
	vector_for_each (member, &matcher->members)
		comparison->functions.items[member->row].is_wanted |= filter_wants_function(
			comparison->filter, comparison->sides[member->side].names,
			member->function);
}

uint32_t matcher_find(const struct matcher *matcher, enum side side, uint32_t function)
{
	return matcher->members.items[matcher->member_numbers[side].items[function] - 1].row;
}

void matcher_destroy(struct matcher *matcher)
{
	if (!matcher)
		return;
	string_table_release(&matcher->library_names);
	string_table_release(&matcher->names);
	hash_map_release(&matcher->image_libraries);
	vector_release(&matcher->libraries);
	vector_release(&matcher->members);
	vector_release(&matcher->families);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		vector_release(&matcher->member_numbers[side]);
	free(matcher);
}
