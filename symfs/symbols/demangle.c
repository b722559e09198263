/* Turns the names that C++ and Rust compilers link into the names that people wrote. */

/* The demanglers need nothing from libiberty.h, whose allocators clash with ours. */
#define LIBIBERTY_H
#include <libiberty/ansidecl.h>
#include <stddef.h>

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/text.h"
#include "symfs/symbols/image.h"

/* Back-references let a short name stand for gigabytes. */
#define MAX_DEMANGLED_SIZE ((size_t)64 << 10)

struct sink {
	struct buffer *text;
	jmp_buf too_long;
};

static void receive(const char *part, size_t size, void *context)
{
	struct sink *sink = context;

	if (sink->text->size + size > MAX_DEMANGLED_SIZE)
		longjmp(sink->too_long, 1); /* These demanglers allocate only on the stack. */
	buffer_append(sink->text, part, size);
}

/* Rust's older names are valid C++ ones too, so Rust goes first. */
static bool demangle(const char *mangled, int options, struct buffer *text)
{
	struct sink sink = { .text = text };

	if (setjmp(sink.too_long))
		return false;
	if (rust_demangle_callback(mangled, DMGL_NO_OPTS, receive, &sink))
		return true;
	buffer_truncate(text, 0);
	return cplus_demangle_v3_callback(mangled, options, receive, &sink);
}

static char *demangle_symbol(const char *name, int options)
{
	if (!text_starts_with(name, "_Z") && !text_starts_with(name, "_R") &&
	    !text_starts_with(name, "_GLOBAL_"))
		return xstrdup(name);
	/* "@plt" or a symbol version follows the mangled part. */
	const char *suffix = strchrnul(name, '@');
	AUTO_FREE char *mangled = xstrndup(name, suffix - name);
	AUTO_BUFFER text = { 0 };

	if (!demangle(mangled, options, &text))
		return xstrdup(name);
	buffer_append_string(&text, suffix);
	return buffer_take(&text);
}

char *symbol_demangle(const char *name)
{
	return demangle_symbol(name, DMGL_NO_OPTS);
}

char *symbol_demangle_with_parameters(const char *name)
{
	return demangle_symbol(name, DMGL_PARAMS | DMGL_ANSI);
}
