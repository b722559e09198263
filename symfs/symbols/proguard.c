/*
 * Reads lines such as these:
 *
 *     com.example.Cache -> a.b:
 *         int size -> a
 *         1:4:void com.example.Log.note(int):20:23 -> c
 *         1:4:void load(int):57 -> c
 *
 * Neighbours with one range of lines are a chain of inlined calls. The last is the method itself.
 */
#include "proguard.h"

#include <ctype.h>

#include "base/text.h"
#include "symbol_text.h"

#define MAX_SHARED_NAME_SIZE 1024

struct method_line {
	const char *lines; /* "1:4", or "" */
	const char *original, *short_name;
};

static const char **original_of(struct proguard_mapping *mapping, const char *short_name)
{
	uint32_t number = string_table_intern(&mapping->short_names, short_name);

	vector_extend_to(&mapping->originals, (size_t)number + 1);
	return &mapping->originals.items[number];
}

static bool lists(const char *names, const char *name)
{
	AUTO_FREE char *all = xasprintf("|%s|", names), *one = xasprintf("|%s|", name);

	return strstr(all, one);
}

static void add_method(struct proguard_mapping *mapping, const char *short_class,
		       const struct method_line *method)
{
	if (!method->original)
		return;
	AUTO_FREE char *key = xasprintf("%s %s", short_class, method->short_name);
	const char **known = original_of(mapping, key);

	if (!*known)
		*known = arena_strdup(&mapping->storage, method->original);
	else if (!lists(*known, method->original) && !text_ends_with(*known, "|…"))
		*known = arena_printf(&mapping->storage, "%s|%s", *known,
				      strlen(*known) < MAX_SHARED_NAME_SIZE ? method->original
									    : "…");
}

/* Cuts `text` before the blanks that lead up to `end`. */
static void cut_before(const char *text, char *end)
{
	while (end > text && isblank((unsigned char)end[-1]))
		end--;
	*end = '\0';
}

/* `left` is "[FIRST:LAST:]TYPE NAME(PARAMETERS)[:LINES]". A field has no parameters. */
static struct method_line parse_method(char *left, const char *short_name)
{
	char *parameters = strchr(left, '('), *name = left + strcspn(left, " \t");

	if (!parameters || name > parameters)
		return (struct method_line){ 0 };
	*parameters = '\0';
	name = symbol_text_skip_blanks(name);
	left[strspn(left, "0123456789:")] = '\0';
	return (struct method_line){ left, name, short_name };
}

static bool is_inlined_into(const struct method_line *method, const struct method_line *next)
{
	return method->original && *method->lines && strcmp(method->lines, next->lines) == 0 &&
	       strcmp(method->short_name, next->short_name) == 0;
}

void proguard_parse(char *text, struct proguard_mapping *mapping)
{
	struct method_line held = { 0 };
	const char *short_class = NULL;

	for (char *line; (line = text_next_line(&text));) {
		char *left = symbol_text_skip_blanks(line), *arrow = strstr(left, "->");

		if (*left == '#' || !arrow)
			continue;
		char *right = symbol_text_skip_blanks(arrow + 2), *colon = strchr(right, ':');

		cut_before(left, arrow);
		if (colon) {
			add_method(mapping, short_class, &held);
			held = (struct method_line){ 0 };
			cut_before(right, colon);
			short_class = right;
			*original_of(mapping, short_class) = arena_strdup(&mapping->storage, left);
			continue;
		}
		struct method_line method = parse_method(left, right);

		if (!short_class || !method.original)
			continue;
		if (!is_inlined_into(&held, &method))
			add_method(mapping, short_class, &held);
		held = method;
	}
	add_method(mapping, short_class, &held);
}

struct error *proguard_read(const char *path, struct proguard_mapping *mapping)
{
	AUTO_BUFFER text = { 0 };

	TRY(symbol_text_read(path, &text));
	if (text.size)
		proguard_parse(text.data, mapping);
	if (mapping->originals.count)
		return NULL;
	return error_advise(error_new("%s has no line of the form `CLASS -> SHORT_NAME:`", path),
			    "Give the mapping.txt that ProGuard or R8 wrote for this build.");
}

static const char *find(struct proguard_mapping *mapping, const char *short_name)
{
	uint32_t number;

	return string_table_find(&mapping->short_names, short_name, &number)
		       ? mapping->originals.items[number]
		       : NULL;
}

const char *proguard_restore(struct proguard_mapping *mapping, const char *method)
{
	/* Ahead-of-time code may be named in full: "void a.b.c(int)". */
	const char *end = strchrnul(method, '('), *blank = memrchr(method, ' ', end - method);
	const char *start = blank ? blank + 1 : method;
	AUTO_FREE char *key = xstrndup(start, end - start);
	char *dot = strrchr(key, '.');

	if (!dot)
		return NULL;
	*dot = '\0';
	const char *class = find(mapping, key);

	if (!class)
		return NULL;
	*dot = ' ';
	const char *name = find(mapping, key) ?: dot + 1;

	/* A method that was moved here from another class brings that class's name. */
	if (name[strcspn(name, ".|")] == '.')
		return name;
	return arena_printf(&mapping->storage, "%s.%s", class, name);
}

void proguard_release(struct proguard_mapping *mapping)
{
	string_table_release(&mapping->short_names);
	vector_release(&mapping->originals);
	arena_release(&mapping->storage);
}
