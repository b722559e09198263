/* Keeps each name one frame, and marks the kernel's. */
#include "report/query/folded_words.h"

#include "base/text.h"

/* A semicolon inside a name would split its frame in two. */
static void append_name(struct buffer *text, const char *name)
{
	size_t start = text->size;

	text_append_printable(text, name);
	for (size_t i = start; i < text->size; i++)
		if (text->data[i] == ';')
			text->data[i] = ':';
}

void folded_append_comm(struct buffer *text, const char *comm)
{
	append_name(text, comm);
}

void folded_append_function(struct buffer *text, struct names *names, uint32_t number)
{
	const struct function *function = names_function(names, number);
	const char *name = names_display(names, number);
	/* Readers of this format know a library by the brackets around the whole frame. */
	bool is_open = !function->linked_name && name[0] == '[' && !text_ends_with(name, "]");
	AUTO_FREE char *closed = is_open ? xasprintf("[%s]", name) : NULL;

	append_name(text, closed ?: name);
	buffer_append_string(text, function->is_kernel ? "_[k]" : "");
}
