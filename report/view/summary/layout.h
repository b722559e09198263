/* Lines of untrusted text that never pass SUMMARY_COLUMNS. */
#pragma once

#include "base/buffer.h"
#include "report/view/summary_view.h"

/* Whole lines, and one that is being written. All zeros is empty. */
struct block {
	struct buffer text;
	size_t line_count, column;
};

/* The columns that a text takes, once it is safe for a terminal. */
size_t text_columns(const char *text);

/* What passes the line's end is cut. */
void block_printf(struct block *block, const char *format, ...) PRINTF_LIKE(2, 3);
/* A name in at most `width` columns. It loses its outer scopes before its own last word. */
void block_put_name(struct block *block, const char *name, size_t width);
/* Adds spaces up to a column. */
void block_pad(struct block *block, size_t column);
void block_end_line(struct block *block);
/* Wraps a text at its spaces, over at most `max_lines`, and ends the last of them. */
void block_wrap(struct block *block, const char *text, size_t indent, size_t max_lines);

/* Prints the block after an empty line, if it has any lines. */
void block_print_apart(FILE *stream, const struct block *block);
/* The lines that block_print_apart takes. */
size_t block_height(const struct block *block);

void block_release(struct block *block);
#define AUTO_BLOCK CLEANUP(block_release) struct block

/* "  12.3%  ", which starts each row. */
void block_put_share(struct block *block, uint64_t period, uint64_t whole_period);
