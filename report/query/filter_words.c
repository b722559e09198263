/* Finds what each word of --symbols, --dsos and --comms means, or says that it means nothing. */
#include "report/query/filter_words.h"

#include "base/log.h"
#include "base/text.h"
#include "report/query/short_name.h"

typedef VECTOR(uint32_t) function_list;

static bool lists(const string_list *list, const char *text)
{
	vector_for_each (item, list)
		if (strcmp(*item, text) == 0)
			return true;
	return false;
}

static void warn_unmatched(const char *flag, const char *word, const string_list *known,
			   const char *path)
{
	const char *near = text_suggest(word, known);

	log_warning("%s '%s' matches nothing in %s%s%s%s", flag, word, path,
		    near ? "\nDid you mean '" : "", near ?: "", near ? "'?" : "");
}

static void check_words(const char *flag, const string_list *words, const string_list *known,
			const char *path)
{
	vector_for_each (word, words)
		if (!lists(known, *word))
			warn_unmatched(flag, *word, known, path);
}

static function_list list_functions(const struct profile *profile, struct names *names)
{
	AUTO_VECTOR(bool) is_listed = { 0 };
	function_list functions = { 0 };

	for (uint32_t frame = 0; frame < profile->table.frames.count; frame++) {
		struct location_list locations = names_locations_of(names, frame);

		for (size_t i = 0; i < locations.count; i++) {
			uint32_t function = names_location(names, locations.items[i])->function;

			vector_extend_to(&is_listed, (size_t)function + 1);
			if (!is_listed.items[function])
				vector_push(&functions, function);
			is_listed.items[function] = true;
		}
	}
	return functions;
}

static bool is_other_spelling(const char *linked_name, const char *word)
{
	AUTO_FREE char *with_parameters = symbol_demangle_with_parameters(linked_name);
	AUTO_FREE char *shortened = short_function_name(linked_name);
	/* simpleperf stores a name with its parameters, already demangled. */
	const char *rest = text_after(with_parameters, word);

	return (rest && (!*rest || *rest == '(')) || strcmp(shortened, word) == 0;
}

static bool add_other_spellings(struct filter *filter, const char *word,
				const string_list *linked_names)
{
	size_t count = filter->symbols.count;

	vector_for_each (linked_name, linked_names)
		if (is_other_spelling(*linked_name, word))
			vector_push(&filter->symbols, *linked_name);
	return filter->symbols.count > count;
}

static void resolve_symbols(struct filter *filter, const struct profile *profile,
			    struct names *names, const char *path)
{
	AUTO_FREE function_list functions = list_functions(profile, names);
	AUTO_FREE string_list shown = { 0 };
	AUTO_FREE string_list linked = { 0 };
	size_t typed_count = filter->symbols.count;

	vector_for_each (function, &functions) {
		vector_push(&shown, names_display(names, *function));
		if (names_function(names, *function)->linked_name)
			vector_push(&linked, names_function(names, *function)->linked_name);
	}
	for (size_t i = 0; i < typed_count; i++) {
		const char *word = filter->symbols.items[i];

		if (!lists(&shown, word) && !lists(&linked, word) &&
		    !add_other_spellings(filter, word, &linked))
			warn_unmatched("--symbols", word, &shown, path);
	}
}

void filter_resolve_words(struct filter *filter, const struct profile *profile, struct names *names,
			  const char *path)
{
	AUTO_FREE string_list comms = { 0 };
	AUTO_FREE string_list dsos = { 0 };

	for (uint32_t i = 0; filter->comms.count && i < tasks_thread_count(profile->tasks); i++)
		vector_push(&comms, tasks_thread(profile->tasks, i)->comm);
	for (size_t i = 0; i < image_set_count(profile->images); i++) {
		vector_push(&dsos, image_short_name(image_set_at(profile->images, i)));
		vector_push(&dsos, image_device_path(image_set_at(profile->images, i)));
	}
	check_words("--comms", &filter->comms, &comms, path);
	check_words("--dsos", &filter->dsos, &dsos, path);
	if (filter->symbols.count)
		resolve_symbols(filter, profile, names, path);
}
