/* Removes from a name the parts that change from one build or run to the next. */
#include "report/query/stable_names.h"

#include "base/text.h"

#define DIGITS "0123456789"
#define CARGO_HASH_LENGTH 16

static void cut_at(char *name, const char *mark)
{
	char *found = strstr(name, mark);

	if (found && found != name)
		*found = '\0';
}

/* Of "-1.2.3" or "-3f2a…" at the start of `text`; or 0. */
static size_t version_length(const char *text)
{
	if (*text != '-')
		return 0;
	size_t length = 1 + strspn(text + 1, DIGITS "abcdef");

	if (length != 1 + CARGO_HASH_LENGTH)
		for (length = 0;
		     text[length] == (length ? '.' : '-') && strspn(text + length + 1, DIGITS);)
			length += 1 + strspn(text + length + 1, DIGITS);
	return strchr("-.", text[length]) ? length : 0;
}

char *stable_library_name(const char *short_name)
{
	AUTO_FREE char *name = xstrdup(short_name);
	AUTO_BUFFER stable = { 0 };

	cut_at(name, " (deleted)");
	if (text_starts_with(name, "[JIT]"))
		return xstrdup("[JIT]");
	char *suffix = strstr(name, ".so.");

	if (suffix && strspn(suffix + strlen(".so."), DIGITS))
		suffix[strlen(".so")] = '\0';
	for (const char *rest = name; *rest;) {
		size_t version = version_length(rest);

		if (!version)
			buffer_append(&stable, rest, 1);
		rest += MAX(version, 1);
	}
	return buffer_take(&stable);
}

/* What gcc, clang and their linkers add to the copies and pieces that they make of a function. */
static bool is_clone_suffix(const char *word)
{
	static const char *const words[] = { "abi0",	   "cfi",  "cold",	 "constprop",
					     "isra",	   "llvm", "localalias", "lto_priv",
					     "part",	   "warm", "__part",	 "__uniq",
					     "specialized" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strcmp(word, words[i]) == 0)
			return true;
	return *word && !word[strspn(word, DIGITS)];
}

char *stable_symbol_name(const char *linked_name)
{
	char *name = xstrdup(linked_name);

	/* simpleperf stores names demangled. */
	cut_at(name, " [clone .");
	cut_at(name, " (.");
	if (!text_ends_with(name, "@plt"))
		cut_at(name, "@");
	for (char *dot; (dot = strrchr(name, '.')) && dot != name && is_clone_suffix(dot + 1);)
		*dot = '\0';
	return name;
}
