/* Reading text that people wrote, and showing text that nobody checked. */
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* What follows `prefix`, or NULL if the text starts otherwise. */
const char *text_after(const char *text, const char *prefix);
/* What follows the last slash. */
const char *path_basename(const char *path);

/* The whole text must be the number. `base` is as for strtoull. */
bool text_to_u64(const char *text, int base, uint64_t *value);
/* The whole text must be a finite number that is not negative. */
bool text_to_double(const char *text, double *value);

/*
 * Cuts the next line out of `*rest`, in place, without its surrounding blanks, line end (LF, CRLF
 * or CR) or byte-order mark. Skips blank lines. Returns NULL at the end.
 */
char *text_next_line(char **rest);

/*
 * Appends valid UTF-8 that is safe on a terminal: control characters and stray bytes become \xNN.
 * Returns its width in columns. The process's LC_CTYPE must be UTF-8.
 */
size_t text_append_printable(struct buffer *buffer, const char *text);
/* The same, but control characters stay, for formats that have escapes of their own. */
void text_append_utf8(struct buffer *buffer, const char *text);

/*
 * Writes a piece of JSON that holds only whole characters, as yajl's print callback. JSON allows
 * some characters that a terminal acts on, and these are escaped too.
 */
void text_write_json(void *stream, const char *json, size_t size);

/* Appends `word` so that a POSIX shell reads it as one literal word. */
void text_append_shell_word(struct buffer *buffer, const char *word);

/* The candidate that `typed` is most likely a slip for, or NULL if none is close. */
const char *text_suggest(const char *typed, const string_list *candidates);
