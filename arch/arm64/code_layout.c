/* Recognises the padding between arm64 functions, and the jumps of switches. */
#include "arm64.h"

#define MAX_WORDS_FROM_SUM 4

/* nop, zeros, or lld's trap. */
size_t arm64_padding_size(const struct code *code, uint64_t image_vaddr)
{
	struct cursor cursor = code_cursor(code, image_vaddr, false);
	uint32_t word = cursor_u32(&cursor);

	return !word || word == 0xd503201f || word == 0xd4d4d4d4 ? 4 : 0;
}

/* A case's address is the sum of two registers. A function's is loaded whole. */
enum jump_source arm64_jump_source(const struct code *code, uint64_t image_vaddr)
{
	struct cursor jump = code_cursor(code, image_vaddr, false);
	uint32_t number = bit_field(cursor_u32(&jump), 5, 5);

	for (uint64_t back = 1; back <= MAX_WORDS_FROM_SUM; back++) {
		struct cursor cursor = code_cursor(code, image_vaddr - 4 * back, false);

		if ((cursor_u32(&cursor) & 0xff00001f) == (0x8b000000 | number))
			return JUMP_BY_SUM;
	}
	return JUMP_BY_POINTER;
}
