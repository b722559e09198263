#include "matching.h"

#include "base/hash_map.h"
#include "base/text.h"
#include "report/query/stable_names.h"
#include "symfs/symbols/image_code.h"

#define MAX_LISTED 20
#define MAX_SUGGESTED 5
#define MAX_NAMELESS_IMAGES 3

static bool is_named(const char *linked_name, const char *wanted)
{
	AUTO_FREE char *plain = symbol_demangle(linked_name);
	AUTO_FREE char *full = symbol_demangle_with_parameters(linked_name);

	return !strcmp(linked_name, wanted) || !strcmp(plain, wanted) || !strcmp(full, wanted);
}

static bool agree_but_for_template_arguments(const char *first, const char *second)
{
	AUTO_FREE char *a = symbol_without_template_arguments(first, "");
	AUTO_FREE char *b = symbol_without_template_arguments(second, "");

	return strcmp(a, b) == 0;
}

static bool agree_but_for_suffix(const char *first, const char *second)
{
	AUTO_FREE char *a = stable_symbol_name(first);
	AUTO_FREE char *b = stable_symbol_name(second);

	return strcmp(a, b) == 0;
}

static bool has_part(const char *name, const char *wanted)
{
	int depth = 0;

	for (const char *at = name; *at; at++) {
		bool is_start = !depth && (at == name || at[-1] == ':');
		const char *rest = is_start ? text_after(at, wanted) : NULL;

		if (rest && (!*rest || *rest == '[' ||
			     (strchr(".@", *rest) && agree_but_for_suffix(at, wanted)) ||
			     (*rest == '<' && agree_but_for_template_arguments(at, wanted))))
			return true;
		depth += (*at == '<') - (*at == '>');
	}
	return false;
}

static bool is_partly_named(const char *linked_name, const char *wanted)
{
	AUTO_FREE char *plain = symbol_demangle(linked_name);
	AUTO_FREE char *bare = symbol_without_template_arguments(plain, "");

	return has_part(plain, wanted) || has_part(bare, wanted);
}

static bool is_at(const struct annotate_scope *scope, const struct candidate *candidate,
		  const char *wanted)
{
	uint64_t address, image_vaddr;

	if (!text_starts_with(wanted, "0x") || !text_to_u64(wanted, 16, &address))
		return false;
	if (candidate->symbol)
		return address - candidate->symbol->image_vaddr < candidate->symbol->size;
	uint64_t offset = names_function(scope->names, candidate->function)->offset;

	/* Reports print offsets in the file. Where those differ from its addresses, both will do.
	 */
	if (candidate->extent.size)
		return address - offset < candidate->extent.size ||
		       address - candidate->extent.image_vaddr < candidate->extent.size;
	return image_offset_to_vaddr(candidate->image, candidate->offset, &image_vaddr) &&
	       image_vaddr == address;
}

/* A row's label means that row, even if another function has that number as its address. */
static bool is_labelled(const struct annotate_scope *scope, const struct candidate *candidate,
			const char *wanted)
{
	uint64_t offset;

	return !candidate->symbol && text_starts_with(wanted, "0x") &&
	       text_to_u64(wanted, 16, &offset) &&
	       names_function(scope->names, candidate->function)->offset == offset;
}

static void find_inliners(const struct annotate_scope *scope, const struct candidates *candidates,
			  const char *wanted, match_list *matches)
{
	AUTO_HASH_MAP verdicts = { 0 };
	AUTO_HASH_MAP inliners = { 0 };

	vector_for_each (number, &candidates->frames) {
		const struct frame *frame = &scope->profile->table.frames.items[*number];
		const struct source_frame *sources;
		uint64_t image_vaddr;

		if (!image_offset_to_vaddr(frame->image, frame->offset, &image_vaddr))
			continue;
		size_t depth = image_find_source(frame->image, image_vaddr, &sources);
		for (size_t i = 0; i + 1 < depth; i++) {
			const char *name = sources[i].function;
			struct hash_entry *verdict = hash_map_get(&verdicts, (uintptr_t)name, 0);

			if (!verdict->number)
				verdict->number = 1 + (name && (is_named(name, wanted) ||
								is_partly_named(name, wanted)));
			if (verdict->number > 1)
				hash_map_get(&inliners, names_function_of(scope->names, *number), 0)
					->number = 1;
		}
	}
	vector_for_each (candidate, &candidates->all)
		if (candidate->symbol && hash_map_find(&inliners, candidate->function, 0))
			vector_push(matches, candidate);
}

enum match_kind matches_find(const struct annotate_scope *scope,
			     const struct candidates *candidates, const char *wanted,
			     match_list *matches)
{
	vector_for_each (candidate, &candidates->all)
		if (is_labelled(scope, candidate, wanted))
			vector_push(matches, candidate);
	if (matches->count)
		return MATCH_EXACT;
	vector_for_each (candidate, &candidates->all)
		if (is_at(scope, candidate, wanted) ||
		    (candidate->symbol && is_named(candidate->symbol->name, wanted)))
			vector_push(matches, candidate);
	if (matches->count)
		return MATCH_EXACT;
	vector_for_each (candidate, &candidates->all)
		if (candidate->symbol && is_partly_named(candidate->symbol->name, wanted))
			vector_push(matches, candidate);
	if (matches->count)
		return MATCH_PARTIAL;
	find_inliners(scope, candidates, wanted, matches);
	return matches->count ? MATCH_INLINED : MATCH_NONE;
}

static uint64_t address_of(const struct candidate *candidate)
{
	return candidate->symbol ? candidate->symbol->image_vaddr : candidate->offset;
}

/* The words that pick this match. Any library can have a function at the same address. */
static void append_selector(struct buffer *text, const struct candidate *match,
			    const match_list *matches)
{
	const char *library = image_short_name(match->image);

	vector_for_each (other, matches)
		if ((*other)->image != match->image &&
		    strcmp(image_short_name((*other)->image), image_short_name(match->image)) == 0)
			library = image_device_path(match->image);
	buffer_append_string(text, "--dsos ");
	text_append_shell_word(text, library);
	buffer_printf(text, " 0x%" PRIx64, address_of(match));
}

static bool has_rebuilt_file(const match_list *matches)
{
	for (size_t i = 0; i < MIN(matches->count, MAX_LISTED); i++) {
		const struct image *image = matches->items[i]->image;

		vector_for_each (other, matches)
			if (!images_are_one_build(image, (*other)->image) &&
			    !strcmp(image_device_path(image), image_device_path((*other)->image)))
				return true;
	}
	return false;
}

static void append_match(struct buffer *text, const struct candidates *candidates,
			 const struct candidate *match, const match_list *matches)
{
	AUTO_BUFFER line = { 0 };
	const struct source_frame *sources;

	buffer_printf(&line, "%6.2f%%  ",
		      percent_of(match->weight.period, candidates->whole.period));
	append_selector(&line, match, matches);
	if (match->symbol) {
		AUTO_FREE char *name = symbol_demangle_with_parameters(match->symbol->name);
		size_t depth = image_find_source(match->image, address_of(match), &sources);

		buffer_printf(&line, "  %s", name);
		if (depth && sources[depth - 1].file)
			buffer_printf(&line, "  %s:%" PRIu32, sources[depth - 1].file,
				      sources[depth - 1].line);
	}
	buffer_append_string(text, "\n");
	text_append_printable(text, buffer_string(&line));
}

struct error *matches_explain_many(const struct candidates *candidates, const char *wanted,
				   enum match_kind kind, const match_list *matches)
{
	AUTO_BUFFER list = { 0 };
	AUTO_BUFFER example = { 0 };

	for (size_t i = 0; i < MIN(matches->count, MAX_LISTED); i++)
		append_match(&list, candidates, matches->items[i], matches);
	if (matches->count > MAX_LISTED)
		buffer_printf(&list, "\nand %zu more", matches->count - MAX_LISTED);
	append_selector(&example, matches->items[0], matches);
	return error_advise(
		error_new("'%s' %s %zu functions with samples:%s", wanted,
			  kind == MATCH_INLINED ? "was inlined into" : "matches", matches->count,
			  buffer_string(&list)),
		"Choose one by giving `%s`, or the like, in place of the name.%s",
		buffer_string(&example),
		has_rebuilt_file(matches)
			? "\nAdd --pid or --time to choose between builds that ran from one path."
			: "");
}

/* An image that has samples, and a function with this linked name. */
static struct image *find_idle_function(const struct candidates *candidates, const char *wanted)
{
	AUTO_HASH_MAP seen = { 0 };

	vector_for_each (candidate, &candidates->all) {
		const struct symbol *symbols;

		if (hash_map_get(&seen, image_index(candidate->image), 0)->number++)
			continue;
		for (size_t i = image_symbols(candidate->image, &symbols); i--;)
			if (strcmp(symbols[i].name, wanted) == 0)
				return candidate->image;
	}
	return NULL;
}

static void append_suggestions(struct buffer *advice, const struct annotate_scope *scope,
			       const struct candidates *candidates, const char *wanted)
{
	const char *found[MAX_SUGGESTED];
	size_t count = 0;

	vector_for_each (candidate, &candidates->all) {
		const char *name = names_display(scope->names, candidate->function);
		const char *colon = strrchr(name, ':');
		const char *forms[] = { name, colon ? colon + 1 : name };
		bool is_new = candidate->symbol && count < MAX_SUGGESTED;

		for (size_t i = 0; i < count; i++)
			is_new &= strcmp(found[i], name) != 0;
		if (is_new && (strcasestr(name, wanted) ||
			       text_suggest(wanted, &(string_list){ .items = forms, .count = 2 })))
			found[count++] = name;
	}
	for (size_t i = 0; i < count; i++) {
		buffer_append_string(advice, !i ? "Did you mean " : i + 1 < count ? ", " : " or ");
		text_append_printable(advice, found[i]);
	}
	buffer_append_string(advice,
			     count ? "?" : "`perfrig report` lists the functions that have.");
}

/* The function may well be hot, in a library that is missing or is another build. */
static void append_nameless_images(struct buffer *advice, const struct annotate_scope *scope,
				   const struct candidates *candidates)
{
	size_t image_count = image_set_count(scope->profile->images);
	AUTO_FREE uint64_t *periods = xcalloc(image_count, sizeof(*periods));

	vector_for_each (candidate, &candidates->all)
		if (!candidate->symbol && image_kind(candidate->image) != IMAGE_UNKNOWN)
			periods[image_index(candidate->image)] += candidate->weight.period;
	for (int shown = 0; shown < MAX_NAMELESS_IMAGES; shown++) {
		size_t heaviest = 0;

		for (size_t i = 0; i < image_count; i++)
			if (periods[i] > periods[heaviest])
				heaviest = i;
		double percent = percent_of(periods[heaviest], candidates->whole.period);
		if (percent < 1)
			return;
		struct image *image = image_set_at(scope->profile->images, heaviest);
		const struct image_status *status = image_status(image);

		periods[heaviest] = 0;
		if (status->reason)
			buffer_printf(
				advice,
				"\nIt may be among the %.1f%% in %s that have no name: %s.%s%s",
				percent, image_short_name(image), status->reason,
				status->remedy ? "\n" : "", status->remedy ?: "");
	}
}

struct error *matches_explain_none(const struct annotate_scope *scope,
				   const struct candidates *candidates, const char *wanted)
{
	struct image *image = find_idle_function(candidates, wanted);
	AUTO_BUFFER advice = { 0 };

	if (image)
		return error_advise(
			error_new("%s in %s has no samples of its own", wanted,
				  image_short_name(image)),
			"If its time is in what it calls, `perfrig report -g` shows where.");
	append_suggestions(&advice, scope, candidates, wanted);
	append_nameless_images(&advice, scope, candidates);
	return error_advise(error_new("no function called '%s' has samples", wanted), "%s",
			    buffer_string(&advice));
}
