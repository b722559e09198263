/* The names of platforms, which choose a device's agent. */
#include "arch/descriptor.h"

#include "support/unit.h"

static const char *name_of(const char *machine, const char *shell_start)
{
	struct bytes start = { (const uint8_t *)shell_start, strlen(shell_start) };

	return platform_name((struct platform){ arch_from_name(arch_kernel_machine(machine)),
						byte_order_of_elf(start) });
}

TEST(each_byte_order_has_its_own_name)
{
	assert_string_equal(name_of("mips", "\177ELF\1\1"), "mipsel");
	assert_string_equal(name_of("mips64", "\177ELF\1\2"), "mips");
	assert_string_equal(name_of("armv7l", "\177ELF\1\1"), "armhf");
	assert_string_equal(name_of("armv7b", "\177ELF\1\2"), "armeb");
	assert_string_equal(name_of("aarch64_be", "\177ELF\2\2"), "arm64_be");
}

TEST(an_unread_byte_order_is_assumed_only_where_one_is_usual)
{
	assert_string_equal(name_of("armv8l", ""), "arm64");
	assert_string_equal(name_of("mips", ""), "unknown");
	assert_string_equal(name_of("ppc", "\177ELF\1\2"), "unknown");
}

TEST(the_stack_pointer_is_where_the_kernel_samples_it)
{
	assert_int_equal(architecture_stack_pointer_index(&architecture_x86_64), 7);
	assert_int_equal(architecture_stack_pointer_index(&architecture_i386), 7);
	assert_int_equal(architecture_stack_pointer_index(&architecture_arm), 13);
	assert_int_equal(architecture_stack_pointer_index(&architecture_arm64), 31);
}

RUN_TESTS(cmocka_unit_test(each_byte_order_has_its_own_name),
	  cmocka_unit_test(an_unread_byte_order_is_assumed_only_where_one_is_usual),
	  cmocka_unit_test(the_stack_pointer_is_where_the_kernel_samples_it))
