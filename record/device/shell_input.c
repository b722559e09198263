/*
 * A pty that is not raw acts on control characters, and holds no line longer than 4,095 bytes. Its
 * own keys get round both: one makes the next byte literal, and one passes on what was typed so
 * far.
 */
#include "shell_input.h"

#include <sys/ttydefaults.h>

#include "base/text.h"

#define PIECE_SIZE 1000

static void append_literally(struct buffer *input, uint8_t byte)
{
	if ((byte && byte < ' ') || byte == CERASE)
		buffer_append(input, &(char){ CLNEXT }, 1);
	buffer_append(input, &byte, 1);
}

void shell_input_for_pty(struct buffer *input, struct bytes data)
{
	/* With a full buffer, Linux stops the output at a Ctrl-S even if it is literal. */
	static const char pass_on[] = { CEOF, CSTART };

	for (size_t i = 0; i < data.size; i++) {
		append_literally(input, data.data[i]);
		if ((i + 1) % PIECE_SIZE == 0 || i + 1 == data.size)
			buffer_append(input, pass_on, sizeof(pass_on));
	}
	/* With nothing typed, the same key ends the input. */
	buffer_append(input, pass_on, sizeof(pass_on));
}

/* `read` joins lines that end in a backslash, and takes one backslash of each pair. */
void shell_input_for_line(struct buffer *input, const char *line, bool has_pty)
{
	AUTO_BUFFER word = { 0 };
	size_t piece_start = input->size;

	text_append_shell_word(&word, line);
	buffer_append_string(input, "eval ");
	for (const char *at = buffer_string(&word); *at; at++) {
		bool is_within_character = (*at & 0xc0) == 0x80;

		if (input->size - piece_start >= PIECE_SIZE && !is_within_character) {
			buffer_append_string(input, "\\\n");
			piece_start = input->size;
		}
		if (*at == '\n') /* A shell's IFS starts as a space, a tab and a newline. */
			buffer_append_string(input, "'\"${IFS#??}\"'");
		else if (*at == '\\')
			buffer_append_string(input, "\\\\");
		else if (has_pty)
			append_literally(input, *at);
		else
			buffer_append(input, at, 1);
	}
	buffer_append_string(input, "\n");
}
