/* Cuts a C++ or Rust name down to the words that its author wrote. */
#include "report/query/short_name.h"

#include "base/text.h"
#include "report/query/stable_names.h"
#include "symfs/symbols/image.h"

/* The length of the text up to and with the bracket that closes its first character. */
static size_t bracketed_length(const char *text, char closing)
{
	size_t length = 0, depth = 0;

	do {
		depth += text[length] == text[0];
		depth -= text[length] == closing;
	} while (text[++length] && depth);
	return length;
}

/* Libraries keep their ABI's version in a namespace that nobody types. */
static size_t abi_namespace_length(const char *text)
{
	static const char *const known[] = { "__cxx11::", "__1::", "__ndk1::", "_V2::" };
	size_t length = strcspn(text, ":");

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (text_starts_with(text, known[i]))
			return strlen(known[i]);
	return memmem(text, length, "_abi_v", strlen("_abi_v")) && text[length] && text[length + 1]
		       ? length + 2
		       : 0;
}

/* How much to leave out at `at`, after `kept`. */
static size_t clutter_length(const char *kept, const char *at)
{
	if (text_starts_with(at, "(anonymous namespace)::"))
		return strlen("(anonymous namespace)::");
	if (text_starts_with(at, "[abi:"))
		return bracketed_length(at, ']');
	if (text_ends_with(kept, "}") && text_starts_with(at, "::operator()"))
		return strlen("::operator()");
	if (*at == '(' && *kept && !text_ends_with(kept, "operator"))
		return bracketed_length(at, ')');
	if (strcmp(at, " const") == 0 || text_starts_with(at, " const::"))
		return strlen(" const");
	return text_ends_with(kept, "::") ? abi_namespace_length(at) : 0;
}

/* Go's "example.org/app/store.(*DB).Get" is "store.(*DB).Get" in its source. */
static const char *without_import_path(const char *name)
{
	const char *slash = memrchr(name, '/', strcspn(name, "([ "));

	return slash && strchr(slash, '.') && !strchr(name, ' ') ? slash + 1 : name;
}

char *short_function_name(const char *linked_name)
{
	AUTO_FREE char *stable = stable_symbol_name(linked_name);
	AUTO_FREE char *demangled = symbol_demangle(stable);
	AUTO_BUFFER kept = { 0 };

	/* In Go's, Java's and JavaScript's names, brackets mean other things. */
	if (!strstr(demangled, "::") && !text_starts_with(stable, "_Z") &&
	    (strpbrk(demangled, "./:") || !strchr(demangled, '<')))
		return xstrdup(without_import_path(demangled));
	AUTO_FREE char *bare = symbol_without_template_arguments(demangled, "");

	for (const char *at = bare; *at;) {
		size_t clutter = clutter_length(buffer_string(&kept), at);

		if (!clutter)
			buffer_append(&kept, at, 1);
		at += MAX(clutter, 1);
	}
	return kept.size ? buffer_take(&kept) : TAKE(demangled);
}

char *public_libc_name(const char *name)
{
	static const char *const variants[] = { "_avx",	 "_evex",    "_sse", "_ssse3",
						"_erms", "_neon",    "_vfp", "_asimd",
						"_sve",	 "_generic", "_fma" };
	const char *start = text_after(name, "__GI_") ?: name;

	start = text_after(start, "___") ?: text_after(start, "__libc_") ?: text_after(start, "__") ?: start;
	/* glibc keeps these obsolete aliases, and they are the ones that its symbols yield. */
	if (strcmp(start, "cfree") == 0 || strcmp(start, "llseek") == 0)
		start++;
	size_t length = strlen(start);

	for (size_t i = 0; start != name && i < ARRAY_SIZE(variants); i++) {
		const char *variant = strstr(start, variants[i]);

		if (variant)
			length = MIN(length, (size_t)(variant - start));
	}
	return length ? xstrndup(start, length) : xstrdup(name);
}

char *short_jit_name(const char *name)
{
	const char *path = strchr(name, '/');

	/* Java's "Ljava/util/Map;" is no path. */
	if (!path || path == name || !strchr(" :", path[-1]))
		return xstrdup(name);
	return xasprintf("%.*s%s", (int)(path - name), name, path_basename(path));
}
