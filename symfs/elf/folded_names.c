/*
 * Tells functions that were folded together from the aliases of one function. Nothing in a symbol
 * table marks either, so this goes by the conventions with which aliases are made.
 */
#include "base/string_table.h"
#include "symfs/elf/elf_symbols.h"

/* A report shows a few, and comparing them demangles each. */
#define MAX_FOLDED_NAMES 4096

/*
 * A library that keeps a reserved name for a function, such as __libc_free, gives it aliases. So
 * does one whose memmove also serves as its memcpy.
 */
static bool is_aliased_on_purpose(const struct function_alias *aliases, size_t count)
{
	/* The mangled names of C++, Rust and D begin with _Z, _R and _D. */
	for (size_t i = 0; i < count; i++)
		if ((aliases[i].name[0] == '_' && !strchr("ZRD", aliases[i].name[1])) ||
		    strcmp(aliases[i].name, "memmove") == 0)
			return true;
	return false;
}

/* In C, aliases are weak. In C++, templates are too. */
static bool is_function_of_its_own(const struct function_alias *alias, const char *shown,
				   bool is_aliased)
{
	bool is_mangled = strcmp(alias->name, shown) != 0;

	return alias->has_whole_size && (is_mangled || (alias->binding != STB_WEAK && !is_aliased));
}

/* Without a symbol's version or a clone's suffix, such as ".localalias". */
static void cut_suffix(char *shown, const char *linked)
{
	shown[strcspn(shown, strcmp(shown, linked) == 0 ? "@." : "@")] = '\0';
}

void elf_symbols_folded_names(const struct elf_symbols *symbols, const struct symbol *function,
			      string_list *names)
{
	size_t index = function - symbols->functions.items;
	const struct function_details *details = &symbols->details.items[index];

	if (details->alias_count < 2)
		return;
	const struct function_alias *aliases = &symbols->aliases.items[details->first_alias];
	AUTO_FREE char *own = symbol_demangle(function->name);
	struct string_table seen = { 0 };
	size_t count_before = names->count;
	bool is_among_them = false,
	     is_aliased = is_aliased_on_purpose(aliases, details->alias_count);

	cut_suffix(own, function->name);
	string_table_intern(&seen, own);
	for (size_t i = 0; i < MIN(details->alias_count, MAX_FOLDED_NAMES); i++) {
		AUTO_FREE char *shown = symbol_demangle(aliases[i].name);
		size_t count = seen.strings.count;

		if (!is_function_of_its_own(&aliases[i], shown, is_aliased))
			continue;
		cut_suffix(shown, aliases[i].name);
		uint32_t number = string_table_intern(&seen, shown);

		is_among_them |= number == 0;
		if (number == count)
			vector_push(names, aliases[i].name);
	}
	/* One function, which is shown under an alias of its. */
	if (!is_among_them && names->count == count_before + 1)
		names->count = count_before;
	string_table_release(&seen);
}
