/* What lies among ARM and Thumb instructions: padding, and the constants that they load. */
#include "arm.h"

size_t arm_padding_size(const struct code *code, uint64_t image_vaddr)
{
	struct cursor cursor = code_cursor(code, image_vaddr, false);
	uint32_t half = cursor_u16(&cursor);

	if (cursor.failed)
		return 0;
	uint32_t word = half | (uint32_t)cursor_u16(&cursor) << 16;

	/* Two of Thumb's nops, and lld's trap. Many ARM instructions begin with two zeros. */
	if (half == 0xbf00 || half == 0x46c0 || half == 0xd4d4 || (!half && image_vaddr & 2))
		return 2;
	return !word || word == 0xe320f000 || word == 0xe1a00000 || word == 0x8000f3af ? 4 : 0;
}

static uint64_t offset_by(uint64_t pc, uint32_t word, uint32_t distance)
{
	return bit_field(word, 23, 1) ? pc + distance : pc - distance;
}

static size_t find_in_thumb(struct cursor *cursor, uint64_t pc, uint64_t *literal_vaddr)
{
	uint32_t first = cursor_u16(cursor), word = first << 16 | cursor_u16(cursor);

	if (first >> 11 == 0x14 && (word & 0xfff0) == 0xe9d0) { /* adr, and then ldrd */
		*literal_vaddr = pc + 4 * (uint64_t)(first & 0xff);
		return 8;
	}
	if ((word & 0xfbff8000) == 0xf20f0000 && cursor_u16(cursor) >> 4 == 0xe9d) { /* by addw */
		*literal_vaddr = pc + (bit_field(word, 26, 1) << 11 | bit_field(word, 12, 3) << 8 |
				       (word & 0xff));
		return 8;
	}
	*literal_vaddr = offset_by(pc, word, 4 * (word & 0xff));
	if ((word & 0xff7f0000) == 0xe95f0000) /* ldrd */
		return 8;
	return (word & 0xff3f0e00) == 0xed1f0a00 ? 4 << bit_field(word, 8, 1) : 0; /* vldr */
}

static size_t find_in_arm(struct cursor *cursor, uint64_t pc, uint64_t *literal_vaddr)
{
	uint32_t word = cursor_u32(cursor), byte = word & 0xff;
	unsigned int rotation = 2 * bit_field(word, 8, 4);

	if ((word & 0x0fff0000) == 0x028f0000 && /* adr, and then ldrd */
	    (cursor_u32(cursor) & 0x0e5000f0) == 0x004000d0) {
		*literal_vaddr = pc + (byte >> rotation | byte << (-rotation & 31));
		return 8;
	}
	if ((word & 0x0f7f00f0) == 0x014f00d0) { /* ldrd */
		*literal_vaddr = offset_by(pc, word, bit_field(word, 8, 4) << 4 | (word & 15));
		return 8;
	}
	*literal_vaddr = offset_by(pc, word, 4 * byte);
	return (word & 0x0f3f0e00) == 0x0d1f0a00 ? 4 << bit_field(word, 8, 1) : 0; /* vldr */
}

size_t arm_find_wide_literal(const struct code *code, uint64_t image_vaddr, uint64_t *literal_vaddr)
{
	struct cursor cursor = code_cursor(code, image_vaddr & ~UINT64_C(1), false);

	if (image_vaddr & 1)
		return find_in_thumb(&cursor, (image_vaddr + 4) & ~UINT64_C(3), literal_vaddr);
	return find_in_arm(&cursor, image_vaddr + 8, literal_vaddr);
}
