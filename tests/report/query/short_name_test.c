/* Names as a summary shows them. */
#include "report/query/short_name.h"
#include "support/unit.h"

static void check(char *(*shorten)(const char *), const char *name, const char *expected)
{
	AUTO_FREE char *shortened = shorten(name);

	assert_string_equal(shortened, expected);
}

TEST(a_function_keeps_its_own_name_and_its_scopes)
{
	static const char *const cases[][2] = {
		{ "_ZNSt6vectorIiSaIiEE9push_backERKi", "std::vector::push_back" },
		{ "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE9_M_appendEPKcm",
		  "std::basic_string::_M_append" },
		{ "_ZN12_GLOBAL__N_14loadEi.isra.0", "load" },
		{ "_ZZ4loadiENKUliE_clEi", "load::{lambda#1}" },
		{ "_ZZNK3Map4findEiENKUliE0_clEi", "Map::find::{lambda#2}" },
		{ "_ZN3Map4nameB5cxx11Ev", "Map::name" },
		{ "_ZNK4LessIiEclEii", "Less::operator()" },
		{ "_ZltIiEbT_S0_", "operator<" },
		{ "_ZN3lib16json_abi_v3_11_25parseEv", "lib::parse" },
		{ "sort<int*, (anonymous namespace)::Less>", "sort" },
		{ "art::Heap::Grow(unsigned long, bool) const", "art::Heap::Grow" },
		{ "example.org/app/store.(*DB).Get", "store.(*DB).Get" },
		{ "walk.part.0", "walk" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		check(short_function_name, cases[i][0], cases[i][1]);
}

TEST(other_languages_and_broken_names_lose_nothing_that_tells_them_apart)
{
	static const char *const names[] = { "main.(*Server).Handle",
					     "com.app.View.<init>",
					     "<T as core::fmt::Debug>::fmt",
					     "a::b<c",
					     "(",
					     "::" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		check(short_function_name, names[i], names[i]);
}

TEST(libc_goes_by_the_names_that_programs_call)
{
	static const char *const cases[][2] = { { "__GI___libc_write", "write" },
						{ "cfree", "free" },
						{ "llseek", "lseek" },
						{ "__memmove_avx_unaligned_erms", "memmove" },
						{ "___pthread_mutex_lock", "pthread_mutex_lock" },
						{ "_int_malloc", "_int_malloc" },
						{ "__", "__" } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		check(public_libc_name, cases[i][0], cases[i][1]);
}

TEST(generated_code_loses_only_the_directories_of_its_script)
{
	check(short_jit_name, "JS:*draw /srv/app/view.js:12:3", "JS:*draw view.js:12:3");
	check(short_jit_name, "py::load:/srv/app/main.py", "py::load:main.py");
	check(short_jit_name, "Ljava/util/Map;::get", "Ljava/util/Map;::get");
}

RUN_TESTS(cmocka_unit_test(generated_code_loses_only_the_directories_of_its_script),
	  cmocka_unit_test(a_function_keeps_its_own_name_and_its_scopes),
	  cmocka_unit_test(other_languages_and_broken_names_lose_nothing_that_tells_them_apart),
	  cmocka_unit_test(libc_goes_by_the_names_that_programs_call))
