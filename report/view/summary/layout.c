/* Measures, cuts and wraps the summary's text. */
#include "layout.h"

#include "base/text.h"

#define ELLIPSIS "..."
#define MAX_CHARACTER_SIZE 4

size_t text_columns(const char *text)
{
	AUTO_BUFFER scratch = { 0 };

	return text_append_printable(&scratch, text);
}

static void put_whole(struct block *block, const char *text)
{
	block->column += text_append_printable(&block->text, text);
}

static void put_cut(struct block *block, const char *text, size_t width)
{
	width = MIN(width, SUMMARY_COLUMNS - block->column);
	if (text_columns(text) <= width) {
		put_whole(block, text);
		return;
	}
	if (width < strlen(ELLIPSIS))
		return;
	AUTO_FREE char *start = xstrndup(text, width * MAX_CHARACTER_SIZE);

	for (size_t length = strlen(start); text_columns(start) > width - strlen(ELLIPSIS);) {
		/* A character is not split. */
		while (--length && (start[length] & 0xc0) == 0x80)
			;
		start[length] = '\0';
	}
	put_whole(block, start);
	put_whole(block, ELLIPSIS);
}

void block_printf(struct block *block, const char *format, ...)
{
	AUTO_BUFFER text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	put_cut(block, buffer_string(&text), SUMMARY_COLUMNS);
}

void block_put_name(struct block *block, const char *name, size_t width)
{
	/* Java and Go part their scopes with dots. In a command or a file's name, a dot parts none.
	 */
	const char *scope_mark = strpbrk(name, ": [") ? "::" : ".";
	AUTO_FREE char *shorter = NULL;

	width = MIN(width, SUMMARY_COLUMNS - block->column);
	for (const char *rest = name;
	     text_columns(shorter ?: name) > width && (rest = strstr(rest, scope_mark));) {
		rest += strlen(scope_mark);
		free(shorter);
		shorter = xasprintf(ELLIPSIS "%s", rest);
	}
	put_cut(block, shorter ?: name, width);
}

void block_pad(struct block *block, size_t column)
{
	for (; block->column < MIN(column, SUMMARY_COLUMNS); block->column++)
		buffer_append_string(&block->text, " ");
}

void block_end_line(struct block *block)
{
	while (text_ends_with(buffer_string(&block->text), " "))
		buffer_truncate(&block->text, block->text.size - 1);
	buffer_append_string(&block->text, "\n");
	block->line_count++;
	block->column = 0;
}

void block_wrap(struct block *block, const char *text, size_t indent, size_t max_lines)
{
	size_t last_line = block->line_count + max_lines - 1;

	while (*text && block->line_count < last_line) {
		AUTO_FREE char *word = xstrndup(text, 1 + strcspn(text + 1, " "));

		if (block->column > indent &&
		    block->column + text_columns(word) > SUMMARY_COLUMNS) {
			block_end_line(block);
			block_pad(block, indent);
			text += *text == ' ';
		} else {
			put_cut(block, word, SUMMARY_COLUMNS);
			text += strlen(word);
		}
	}
	put_cut(block, text, SUMMARY_COLUMNS);
	block_end_line(block);
}

void block_print_apart(FILE *stream, const struct block *block)
{
	if (block->line_count)
		fprintf(stream, "\n%s", buffer_string(&block->text));
}

size_t block_height(const struct block *block)
{
	return block->line_count ? block->line_count + 1 : 0;
}

void block_release(struct block *block)
{
	buffer_release(&block->text);
}

void block_put_share(struct block *block, uint64_t period, uint64_t whole_period)
{
	block_printf(block, "%6.1f%%  ", percent_of(period, whole_period));
}
