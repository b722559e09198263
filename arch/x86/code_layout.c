/* Recognises the padding between x86 functions, and the jumps of switches. */
#include "x86.h"

#define MAX_BYTES_FROM_SUM 12

size_t x86_padding_size(const struct code *code, uint64_t image_vaddr)
{
	struct cursor cursor = code_cursor(code, image_vaddr, false);
	struct instruction instruction;
	unsigned int opcode = cursor_u8(&cursor);

	while (opcode == 0x66 || opcode == 0x2e)
		opcode = cursor_u8(&cursor);
	unsigned int escaped = opcode == 0x0f ? cursor_u8(&cursor) : 0;
	bool is_nop = opcode == 0x90 || opcode == 0xcc || escaped == 0x1f;

	if (escaped == 0x0b) /* ud2 */
		return 2;
	if (!is_nop && opcode != 0x8d)
		return 0;
	instruction_decode(code, image_vaddr, &instruction);
	const struct effect *effect = instruction.effects;

	/* For i386 it is `lea 0(%esi), %esi`. */
	is_nop |= instruction.effect_count && effect->target == effect->source && !effect->amount;
	return is_nop ? instruction.size : 0;
}

/* A case's address is the sum of two registers, or comes straight from a table. */
enum jump_source x86_jump_source(const struct code *code, uint64_t image_vaddr)
{
	struct cursor jump = code_cursor(code, image_vaddr, false);

	while (jump.left && cursor_u8(&jump) != 0xff) /* prefixes */
		continue;
	unsigned int modrm = cursor_u8(&jump);

	if ((modrm & 0x3f) == 0x24 && modrm < 0xc0) /* an index, scaled by 4 or 8 */
		return cursor_u8(&jump) >> 7 ? JUMP_BY_TABLE : JUMP_BY_POINTER;
	for (uint64_t back = 2; modrm >> 6 == 3 && back <= MAX_BYTES_FROM_SUM; back++) {
		struct cursor cursor = code_cursor(code, image_vaddr - back, false);
		unsigned int opcode = cursor_u8(&cursor), operands = cursor_u8(&cursor);

		if ((opcode == 0x01 && (operands & 0xc7) == (modrm & 0xc7)) ||
		    (opcode == 0x03 && bit_field(operands, 3, 3) == (modrm & 7)))
			return JUMP_BY_SUM;
	}
	return JUMP_BY_POINTER;
}
