#include "../../../report/unwind/exidx.h"

#include "../../../arch/arm/arm.h"
#include "support/unit.h"

enum {
	FUNCTION = 0x1000,
	INDEX = 0x2000,
	TABLE = 0x3000
};

static struct bytes table_at(void *table, uint64_t image_vaddr)
{
	assert_int_equal(image_vaddr, TABLE);
	return *(struct bytes *)table;
}

static bool find(uint32_t entry, struct bytes table, uint64_t image_vaddr, struct unwind_rule *rule)
{
	uint32_t words[] = { (FUNCTION - INDEX) & INT32_MAX, entry };
	struct exidx exidx = { { &architecture_arm,
				 { (uint8_t *)words, sizeof(words) },
				 INDEX,
				 HOST_IS_BIG_ENDIAN },
			       table_at,
			       &table };

	return exidx_find_rule(&exidx, image_vaddr, rule);
}

#define FIND_IN_TABLE(rule, ...)                                                                   \
	find(TABLE - INDEX - 4,                                                                    \
	     (struct bytes){ (uint8_t *)(uint32_t[]){ __VA_ARGS__ },                               \
			     sizeof((uint32_t[]){ __VA_ARGS__ }) },                                \
	     FUNCTION, rule)

static bool find_inline(uint32_t opcodes, struct unwind_rule *rule)
{
	return find(0x80000000 | opcodes, (struct bytes){ 0 }, FUNCTION, rule);
}

static void assert_value(struct value value, enum value_kind kind, unsigned int base,
			 int32_t offset)
{
	assert_int_equal(value.kind, kind);
	assert_int_equal(value.base, base);
	assert_int_equal(value.offset, offset);
}

TEST(each_opcode_moves_the_stack_by_its_size)
{
	static const struct {
		uint32_t opcodes;
		int32_t size;
	} cases[] = {
		{ 0xb0b0b0, 0 },     { 0x00b0b0, 4 },
		{ 0x3fb0b0, 256 },   { 0x3f41b0, 248 },
		{ 0x8003b0, 8 },     { 0xa2b0b0, 12 },
		{ 0xafb0b0, 36 },    { 0xb10db0, 12 },
		{ 0xb201b0, 0x208 }, { 0xb28101, 0x204 + 4 * 129 },
		{ 0xb312b0, 28 },    { 0xb4b5b0, 4 },
		{ 0xb9b0b0, 20 },    { 0xc1b0b0, 16 },
		{ 0xc621b0, 16 },    { 0xc705b0, 8 },
		{ 0xc803b0, 32 },    { 0xc987b0, 64 },
		{ 0xd2b0b0, 24 },    { 0xb03f3f, 0 },
	};
	struct unwind_rule rule;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_true(find_inline(cases[i].opcodes, &rule));
		assert_value(rule.stack_pointer, VALUE_SUM, ARM_SP, cases[i].size);
	}
}

TEST(spare_and_unfinished_opcodes_give_no_rule)
{
	static const uint32_t cases[] = { 0x8000b0, 0x9db0b0, 0x9fb0b0, 0xb100b0, 0xb110b0,
					  0xb6b0b0, 0xc700b0, 0xc710b0, 0xcab0b0, 0xd8b0b0,
					  0xffb0b0, 0x000084, 0xb28080 };
	struct unwind_rule rule;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_false(find_inline(cases[i], &rule));
	assert_false(find(1, (struct bytes){ 0 }, FUNCTION, &rule));
	assert_false(find(0x80b0b0b0, (struct bytes){ 0 }, FUNCTION - 2, &rule));
}

TEST(pops_restore_registers)
{
	struct unwind_rule rule;

	assert_true(find_inline(0x9701ab, &rule));
	assert_value(rule.stack_pointer, VALUE_SUM, ARM_R7, 28);
	assert_value(rule_find(&rule, ARM_R7), VALUE_LOADED, ARM_R7, 20);
	assert_value(rule.return_addr, VALUE_LOADED, ARM_R7, 24);

	assert_true(find_inline(0x8e00b0, &rule));
	assert_value(rule.stack_pointer, VALUE_LOADED, ARM_SP, 0);
	assert_value(rule.return_addr, VALUE_LOADED, ARM_SP, 8);
}

TEST(every_personality_is_read)
{
	struct unwind_rule rule;

	assert_true(FIND_IN_TABLE(&rule, 0x8001a8b0));
	assert_value(rule.return_addr, VALUE_LOADED, ARM_SP, 12);
	assert_true(FIND_IN_TABLE(&rule, 0x81010101, 0xa8b0b0b0));
	assert_value(rule.return_addr, VALUE_LOADED, ARM_SP, 20);
	assert_true(FIND_IN_TABLE(&rule, 0x820002a8));
	assert_value(rule.return_addr, VALUE_LOADED, ARM_SP, 16);
	assert_true(FIND_IN_TABLE(&rule, 0x7ffff000, 0x01010101, 0xa8b0b0b0));
	assert_value(rule.return_addr, VALUE_LOADED, ARM_SP, 28);

	assert_false(FIND_IN_TABLE(&rule, 0x8300a8b0));
	assert_false(FIND_IN_TABLE(&rule, 0x81020101, 0x01010101));
}

RUN_TESTS(cmocka_unit_test(each_opcode_moves_the_stack_by_its_size),
	  cmocka_unit_test(spare_and_unfinished_opcodes_give_no_rule),
	  cmocka_unit_test(pops_restore_registers), cmocka_unit_test(every_personality_is_read))
