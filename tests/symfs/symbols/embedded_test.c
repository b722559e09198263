/* A file that the recording itself carries names its code, and gives its tables. */
#include "scene.h"

TEST(an_embedded_file_is_used_unless_it_is_another_build)
{
	need("gcc");
	shell("echo 'int kept(void) { return 1; }' | gcc -shared -xc - -o kept.so\n"
	      "echo 'int other(void) { return 2; }' | gcc -shared -xc - -o other.so");
	AUTO(image_set) *set = open_set(NULL, NULL, NULL);
	AUTO_MAPPING file = { 0 };
	const char *const paths[] = { "/data/a.so", "/data/b.so" };
	struct image *images[ARRAY_SIZE(paths)];

	assert_ok(file_map(scratch_path("kept.so"), &file));
	tell_identity(set, paths[1], identity_of("other.so"));
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		image_set_learn(
			set, &(struct event){ .kind = EVENT_CONTENTS,
					      .contents = { .path = paths[i], .contents = file } });
		images[i] =
			place(set, CPU_MODE_USER,
			      (struct mmap_event){
				      .runtime_addr = 0x10000, .size = 0x4000, .path = paths[i] });
	}
	assert_int_equal(image_status(images[0])->verdict, IMAGE_PROVEN);
	assert_true(image_status(images[0])->has_unwind_tables);
	assert_string_equal(image_find_symbol(images[0], address_of("kept.so", "kept"))->name,
			    "kept");
	assert_int_equal(image_status(images[1])->verdict, IMAGE_MISMATCHED);
}

RUN_TESTS(cmocka_unit_test(an_embedded_file_is_used_unless_it_is_another_build))
