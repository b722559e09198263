/* Reads text files of symbols as users save them, and takes their fields apart. */
#include "symbol_text.h"

#include <errno.h>
#include <iconv.h>

#include "base/file.h"

static const char *utf16_encoding(struct bytes text)
{
	if (text.size < 2)
		return NULL;
	if (memcmp(text.data, "\xff\xfe", 2) == 0 || memcmp(text.data, "\xfe\xff", 2) == 0)
		return "UTF-16";
	if (!text.data[0] == !text.data[1])
		return NULL;
	return text.data[0] ? "UTF-16LE" : "UTF-16BE";
}

struct error *symbol_text_read(const char *path, struct buffer *text)
{
	TRY(file_read(path, SYMBOL_TEXT_MAX_SIZE, text));
	const char *encoding = utf16_encoding(buffer_bytes(text));

	if (!encoding)
		return NULL;
	iconv_t converter = iconv_open("UTF-8", encoding);

	if ((intptr_t)converter == -1)
		return error_system(errno, "cannot convert %s from UTF-16", path);
	size_t wide_left = text->size, room = text->size / 2 * 3;
	AUTO_FREE char *wide = buffer_take(text);
	char *from = wide, *to = buffer_extend(text, room);
	int failure = iconv(converter, &from, &wide_left, &to, &room) == (size_t)-1 ? errno : 0;

	iconv_close(converter);
	buffer_truncate(text, text->size - room);
	return failure ? error_system(failure, "cannot convert %s from UTF-16", path) : NULL;
}

char *symbol_text_skip_blanks(char *text)
{
	for (;;) {
		if (*text == ' ' || *text == '\t')
			text++;
		else if (text[0] == '\xc2' && text[1] == '\xa0')
			text += 2;
		else
			return text;
	}
}

bool symbol_text_take_hex(char **text, uint64_t *value)
{
	char *digits = *text, *next;

	if (digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X'))
		digits += 2;
	*value = 0;
	for (next = digits;; next++) {
		unsigned int digit = (unsigned char)*next - '0', letter = (*next | 0x20) - 'a';

		if (digit > 9 && letter > 5)
			break;
		*value = *value << 4 | (digit <= 9 ? digit : letter + 10);
	}
	*text = symbol_text_skip_blanks(next);
	return next > digits && next - digits <= 16 && *text > next;
}
