#include "symfs/symbols/scene.h"

static const char program[] = "int value = VALUE;\n"
			      "int get(void) { return value * VALUE; }\n";

TEST(a_fingerprint_survives_stripping_and_tells_builds_apart)
{
	static const char *const toolchains[][2] = {
		{ "gcc", "" },
		{ "gcc -Wl,-z,noseparate-code", "" },
		{ "gcc -fuse-ld=lld", "" },
		{ "gcc -fuse-ld=mold", "" },
		{ "arm-linux-gnueabihf-gcc", "arm-linux-gnueabihf-" },
		{ "clang --target=aarch64-linux-gnu -fuse-ld=lld", "aarch64-linux-gnu-" },
		{ "mips-linux-gnu-gcc", "mips-linux-gnu-" },
	};

	need("ld.lld mold clang arm-linux-gnueabihf-gcc aarch64-linux-gnu-gcc mips-linux-gnu-gcc");
	write_text("get.c", program);
	for (size_t i = 0; i < ARRAY_SIZE(toolchains); i++) {
		shell("cc='%s -g -O1 -shared -fPIC -Wl,--build-id=none get.c' tools=%s\n"
		      "$cc -DVALUE=3 -o full; $cc -DVALUE=5 -o other\n"
		      "${tools}strip -R .comment full -o stripped\n"
		      "${tools}objcopy --strip-debug --add-gnu-debuglink=other full linked",
		      toolchains[i][0], toolchains[i][1]);
		struct elf_identity full = identity_of("full"), other = identity_of("other");
		struct elf_identity stripped = identity_of("stripped"),
				    linked = identity_of("linked");

		assert_int_equal(full.build_id.size, 0);
		if (!build_id_equal(&full.fingerprint, &stripped.fingerprint) ||
		    !build_id_equal(&full.fingerprint, &linked.fingerprint))
			fail_msg("stripping changed the fingerprint: %s", toolchains[i][0]);
		assert_false(build_id_equal(&full.fingerprint, &other.fingerprint));
	}
}

TEST(build_ids_are_found_in_any_class_order_and_kind_of_file)
{
	static const char *const files[] = { "wide", "big", "debug", "module" };

	need("mips-linux-gnu-gcc");
	write_text("get.c", program);
	shell("flags='-DVALUE=3 -fPIC -Wl,--build-id=0x0123456789abcdef get.c'\n"
	      "gcc $flags -shared -o wide; mips-linux-gnu-gcc $flags -shared -o big\n"
	      "gcc $flags -r -o module; objcopy --only-keep-debug wide debug");
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		struct elf_identity identity = identity_of(files[i]);

		assert_string_equal(build_id_format(&identity.build_id).hex, "0123456789abcdef");
		assert_int_equal(identity.fingerprint.size, 0);
	}
	assert_int_equal(identity_of("big").segment_count,
			 strtoul(shell("readelf -lW big | grep -c LOAD"), NULL, 10));
}

/* Recordings hold fingerprints, so this value can never change. */
TEST(the_fingerprint_is_stable)
{
	AUTO_MAPPING file = { 0 };
	struct elf_identity identity;

	assert_ok(file_map("tests/fuzz/cases/elf_identity/no-build-id", &file));
	assert_true(elf_identity_read(file, &identity));
	assert_string_equal(build_id_format(&identity.fingerprint).hex,
			    "8c121c4add5a471ef823b26fe8f79b39");
	assert_false(elf_identity_read((struct bytes){ file.data, 40 }, &identity));
	assert_false(elf_identity_read((struct bytes){ file.data + 1, file.size - 1 }, &identity));
}

RUN_TESTS(cmocka_unit_test(a_fingerprint_survives_stripping_and_tells_builds_apart),
	  cmocka_unit_test(build_ids_are_found_in_any_class_order_and_kind_of_file),
	  cmocka_unit_test(the_fingerprint_is_stable))
