#include "arch/descriptor.h"

#include "support/unit.h"

static bool looks_like_thumb(const void *bytes, size_t size)
{
	struct code code = { &architecture_arm, { bytes, size }, 0x1000, false };

	return architecture_arm.looks_like_thumb(&code, code.image_vaddr);
}

TEST(a_run_of_vector_copies_is_arm_code)
{
	uint32_t words[16];

	/* vld1.8 {d0}, [r1]!; vst1.8 {d0}, [ip]! */
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = i % 2 ? 0xf40c070d : 0xf421070d;
	assert_false(looks_like_thumb(words, sizeof(words)));
}

TEST(wide_instructions_that_straddle_words_are_thumb_code)
{
	/* movs r2, #0; mov.w r0, #256; mov.w r1, #512; bx lr */
	static const uint16_t halves[] = { 0x2200, 0xf44f, 0x7080, 0xf44f, 0x7100, 0x4770 };

	assert_true(looks_like_thumb(halves, sizeof(halves)));
}

RUN_TESTS(cmocka_unit_test(a_run_of_vector_copies_is_arm_code),
	  cmocka_unit_test(wide_instructions_that_straddle_words_are_thumb_code))
