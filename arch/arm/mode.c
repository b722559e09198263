/* Tells ARM code from Thumb code by its looks. */
#include "arm.h"

#define MAX_WORDS 12
#define SURELY_ARM 7
#define SURELY_THUMB (-6)

/* Compilers save r4 and those after it without a gap, and never sp. */
static bool is_usual_register_list(uint32_t word)
{
	uint32_t saved = bit_field(word, 4, 7);

	return !(saved & (saved + 1)) && !bit_field(word, ARM_SP, 1) && bit_field(word, 14, 2) != 3;
}

static bool is_thumb_return(uint32_t half)
{
	return half == 0x4770 || half >> 8 == 0xbd;
}

/* Roughly the logarithm of how much more often a word is ARM code than two halves of Thumb code. */
static int evidence_of_arm(uint32_t word)
{
	unsigned int condition = word >> 28, group = bit_field(word, 24, 4);
	unsigned int far_bits = bit_field(word, 14, 10), operation = bit_field(word, 16, 12);

	if ((word & 0x0fffffd0) == 0x012fff10) /* bx, blx */
		return SURELY_ARM;
	if (is_thumb_return(word & 0xffff) || is_thumb_return(word >> 16))
		return SURELY_THUMB;
	if (word >> 16 == 0xfa00 || word >> 16 == 0xfaff || word >> 16 == 0xfbff) /* blx */
		return 0;
	if ((word & 0xff90000d) == 0xf400000d && bit_field(word, 16, 4) != ARM_PC) /* vld1, vst1 */
		return 2;
	if (condition == 15 && group >= 2 && group <= 4) /* other NEON */
		return -1;
	if (condition == 15) /* preloads and barriers */
		return (word & 0x0f10f000) == 0x0510f000 ? 3 : SURELY_THUMB;
	if (operation == 0x8bd || operation == 0x92d) /* pop, push */
		return is_usual_register_list(word) ? 3 : -3;
	if (group >> 1 == 5 && (!far_bits || far_bits == 0x3ff)) /* a branch to somewhere near */
		return 4;
	if (condition == CONDITION_ALWAYS && group == 7) /* ubfx, or a short loop in Thumb code */
		return operation >= 0x7e0 && bit_field(word, 4, 3) != 5 ? -3 : 1;
	if (condition == CONDITION_ALWAYS)
		return group >= 1 && group <= 5 ? 5 : 1;
	if ((operation | 0x200) == 0x3a0) /* mov */
		return 1;
	if (condition == 4 || condition == 6 || condition == 7) /* sign and overflow */
		return SURELY_THUMB;
	return group <= 5 ? -1 : -4;
}

/* The next function may be of the other kind, so this reads no further than it must. */
bool arm_looks_like_thumb(const struct code *code, uint64_t image_vaddr)
{
	int score = 0;

	if (image_vaddr & 2)
		return true;
	for (int i = 0; i < MAX_WORDS && score > SURELY_THUMB && score < SURELY_ARM; i++) {
		struct cursor cursor = code_cursor(code, image_vaddr, false);
		struct instruction instruction;
		int evidence = evidence_of_arm(cursor_u32(&cursor));

		score += evidence;
		instruction_decode(code, image_vaddr, &instruction);
		bool is_last =
			instruction.condition == CONDITION_ALWAYS &&
			(instruction.flow == FLOW_RETURN || instruction.flow == FLOW_INDIRECT);

		if (is_last)
			break;
		image_vaddr = instruction.flow == FLOW_JUMP &&
					      instruction.condition == CONDITION_ALWAYS &&
					      evidence > 1
				      ? instruction.target
				      : image_vaddr + 4;
	}
	return score <= 0;
}
