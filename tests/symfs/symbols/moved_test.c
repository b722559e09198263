/* Builds whose addresses or offsets on the device are not those of the host's copy. */
#include "scene.h"

static const char library[] =
	"int elsewhere(void);\n"
	"static __attribute__((noinline)) int hidden(int x) { return x * elsewhere(); }\n"
	"int run(int x) { return hidden(x) + 1; }\n";

static uint64_t offset_of(const struct elf_identity *identity, uint64_t image_vaddr)
{
	for (size_t i = 0; i < identity->segment_count; i++)
		if (image_vaddr - identity->segments[i].image_vaddr <
		    identity->segments[i].file_size)
			return image_vaddr - identity->segments[i].image_vaddr +
			       identity->segments[i].file_offset;
	fail();
	return 0;
}

/* Debian has no prelink. Two links with one build-id differ in the same way. */
static void check_prelinked(const char *tools)
{
	shell("rm -rf fs; mkdir -p fs/usr/lib/debug\n"
	      "link() { %sgcc -O1 -g -shared -nostdlib -fPIC -Wl,--build-id=0x0123456789abcdef l.c \"$@\"; }\n"
	      "link -o zero.so; %sobjcopy --only-keep-debug zero.so fs/usr/lib/debug/l.so.debug\n"
	      "link -s -Wl,-Ttext-segment=0x41000000 -o l.so; cp l.so fs",
	      tools, tools);
	struct elf_identity zero = identity_of("zero.so");
	uint64_t offset = offset_of(&zero, address_of("zero.so", "hidden") & ~UINT64_C(1)),
		 image_vaddr;
	uint64_t stub = strtoull(
		shell("%sobjdump -d zero.so | awk '/<elsewhere@plt>:/ { print $1 }'", tools), NULL,
		16);
	AUTO(image_set) *set = open_set("fs", NULL, NULL);
	struct image *image = place_program(set, "l.so");
	const struct source_frame *frames;

	assert_string_equal(name_at(image, offset), "hidden");
	assert_string_equal(name_at(image, offset_of(&zero, stub)), "elsewhere@plt");
	assert_true(image_offset_to_vaddr(image, offset, &image_vaddr));
	assert_int_equal(image_find_source(image, image_vaddr, &frames), 1);
	assert_int_equal(frames->line, 2);
	assert_int_not_equal(image_bytes_at(image, image_vaddr).size, 0);
}

TEST(a_prelinked_library_is_named_from_the_debug_file_of_its_first_link)
{
	need("arm-linux-gnueabihf-gcc");
	write_text("l.c", library);
	check_prelinked("");
	check_prelinked("arm-linux-gnueabihf-");
}

TEST(a_fixed_program_that_patchelf_has_shifted_is_named_by_its_addresses)
{
	need("patchelf");
	write_text("l.c", library);
	shell("mkdir -p fixed; echo 'int elsewhere(void) { return 1; } int main(void) { return 0; }' >m.c\n"
	      "gcc -O1 -no-pie -Wl,-z,noseparate-code l.c m.c -o fixed/app; cp fixed/app app\n"
	      "patchelf --set-rpath /opt/a/longer/path/than/there/is/room/for app");
	struct elf_identity ran = identity_of("app"), kept = identity_of("fixed/app");
	uint64_t hidden = address_of("app", "hidden");
	AUTO(image_set) *set = open_set("fixed", NULL, NULL);
	struct image *image = NULL;

	assert_int_not_equal(offset_of(&ran, hidden), offset_of(&kept, hidden));
	for (size_t i = 0; i < ran.segment_count; i++) {
		const struct elf_segment *segment = &ran.segments[i];
		uint64_t lead = segment->image_vaddr % 4096;

		if (segment->flags & PF_X)
			image = place(
				set, CPU_MODE_USER,
				(struct mmap_event){ segment->image_vaddr - lead,
						     roundup(lead + segment->memory_size, 4096),
						     segment->file_offset - lead, "/app",
						     .build_id = ran.build_id });
	}
	assert_string_equal(name_at(image, offset_of(&ran, hidden)), "hidden");
}

/* The program on the device is stripped to its segments, as OpenWrt leaves it. */
static void check_rpath_edit(const char *link_flags, const char *edit)
{
	shell("rm -rf fs; mkdir -p fs/build\n"
	      "link() { arm-linux-gnueabihf-gcc -O1 -Wl,--build-id=none,-rpath,/a/build/tree %s l.c m.c \"$@\"; }\n"
	      "link -o fs/build/app; link -DOTHER=2 -o other; cp fs/build/app app\n"
	      "%s; llvm-objcopy --strip-sections app",
	      link_flags, edit);
	struct elf_identity ran = identity_of("app"), built = identity_of("fs/build/app");
	struct elf_identity other = identity_of("other");
	AUTO(image_set) *set = open_set("fs", NULL, NULL);
	struct image *image = place_program(set, "app");

	assert_false(build_id_equal(&ran.fingerprint, &built.fingerprint));
	assert_false(elf_identities_agree(&ran, &other));
	assert_string_equal(
		name_at(image, offset_of(&ran, address_of("fs/build/app", "hidden") & ~1ULL)),
		"hidden");
	assert_status(image, IMAGE_PROVEN, NULL);
}

TEST(an_edited_rpath_leaves_an_arm_program_the_same_build)
{
	need("patchelf chrpath llvm-objcopy arm-linux-gnueabihf-gcc");
	write_text("l.c", library);
	write_text("m.c", "#ifndef OTHER\n#define OTHER 1\n#endif\n"
			  "int elsewhere(void) { return OTHER; } int main(void) { return 0; }\n");
	check_rpath_edit("", "chrpath -r /opt app");
	check_rpath_edit("-shared -fPIC", "patchelf --set-rpath /opt app");
	check_rpath_edit("-no-pie", "patchelf --set-rpath /a/path/that/is/longer/than/before app");
	check_rpath_edit("", "patchelf --set-rpath /a/path/that/is/longer/than/before app");
}

RUN_TESTS(cmocka_unit_test(an_edited_rpath_leaves_an_arm_program_the_same_build),
	  cmocka_unit_test(a_prelinked_library_is_named_from_the_debug_file_of_its_first_link),
	  cmocka_unit_test(a_fixed_program_that_patchelf_has_shifted_is_named_by_its_addresses))
