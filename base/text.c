#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <wchar.h>

const char *text_after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_starts_with(const char *text, const char *prefix)
{
	return text_after(text, prefix) != NULL;
}

bool text_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

const char *path_basename(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool text_to_u64(const char *text, int base, uint64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, base);
	return isxdigit((unsigned char)*text) && !*end && !errno;
}

bool text_to_double(const char *text, double *value)
{
	char *end;

	*value = strtod(text, &end);
	return end != text && !*end && isfinite(*value) && *value >= 0;
}

char *text_next_line(char **rest)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	char *line = *rest;

	if (!line)
		return NULL;
	if (text_starts_with(line, byte_order_mark))
		line += strlen(byte_order_mark);
	line += strspn(line, " \t\r\n");
	if (!*line)
		return NULL;
	char *end = line + strcspn(line, "\r\n");
	*rest = *end ? end + 1 : end;
	while (end[-1] == ' ' || end[-1] == '\t')
		end--;
	*end = '\0';
	return line;
}

/* These reorder what follows them on the screen. */
static bool is_direction_override(wchar_t character)
{
	return (character >= 0x202a && character <= 0x202e) ||
	       (character >= 0x2066 && character <= 0x2069);
}

static size_t append_escaped(struct buffer *buffer, const char *text, bool keep_controls)
{
	size_t width = 0;

	while (*text) {
		size_t length = 0;

		while (text[length] >= ' ' && text[length] < 0x7f)
			length++;
		int columns = (int)length;
		if (!length) {
			mbstate_t state = { 0 };
			wchar_t character;

			length = mbrtowc(&character, text, strnlen(text, 4), &state);
			if (length > 4 || character > 0x10ffff)
				columns = -1;
			else if (!keep_controls)
				columns =
					is_direction_override(character) ? -1 : wcwidth(character);
		}
		if (columns < 0) {
			buffer_printf(buffer, "\\x%02x", (unsigned char)*text++);
			width += strlen("\\x00");
			continue;
		}
		buffer_append(buffer, text, length);
		text += length;
		width += columns;
	}
	return width;
}

size_t text_append_printable(struct buffer *buffer, const char *text)
{
	return append_escaped(buffer, text, false);
}

void text_append_utf8(struct buffer *buffer, const char *text)
{
	append_escaped(buffer, text, true);
}

void text_write_json(void *stream, const char *json, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		mbstate_t state = { 0 };
		wchar_t character = 0;
		size_t length = (unsigned char)json[i] < 0x7f
					? 1
					: mbrtowc(&character, json + i, size - i, &state);

		if ((character >= 0x7f && character <= 0x9f) || is_direction_override(character)) {
			fprintf(stream, "\\u%04x", (unsigned int)character);
			i += length - 1;
		} else {
			/* yajl gives a comma or a number at a time, so fwrite would cost more. */
			putc_unlocked(json[i], stream);
		}
	}
}

void text_append_shell_word(struct buffer *buffer, const char *word)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				    "0123456789_-+./:,@";

	if (*word && !word[strspn(word, plain)]) {
		buffer_append_string(buffer, word);
		return;
	}
	buffer_append_string(buffer, "'");
	for (; *word; word++) {
		if (*word == '\'')
			buffer_append_string(buffer, "'\\''");
		else
			buffer_append(buffer, word, 1);
	}
	buffer_append_string(buffer, "'");
}

/* Whether at most `edits` insertions, deletions, changes or swaps turn one text into the other. */
static bool within_edits(const char *a, const char *b, unsigned int edits)
{
	for (; *a && *a == *b; a++)
		b++;
	if (!*a || !*b)
		return strlen(a) + strlen(b) <= edits;
	if (!edits--)
		return false;
	return within_edits(a + 1, b, edits) || within_edits(a, b + 1, edits) ||
	       within_edits(a + 1, b + 1, edits) ||
	       (a[0] == b[1] && a[1] == b[0] && within_edits(a + 2, b + 2, edits));
}

const char *text_suggest(const char *typed, const string_list *candidates)
{
	unsigned int most_edits = strlen(typed) > 4 ? 2 : 1;

	for (unsigned int edits = 1; edits <= most_edits; edits++)
		vector_for_each (candidate, candidates)
			if (within_edits(typed, *candidate, edits))
				return *candidate;
	vector_for_each (candidate, candidates)
		if (strlen(typed) > 1 && strstr(*candidate, typed))
			return *candidate;
	return NULL;
}
