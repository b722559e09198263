/* An ELF file's unwind tables and code, through the search for functions. */
#include "fuzz.h"

#include "symfs/elf/elf_functions.h"

#define STEP 14
#define MAX_SEARCHED_SIZE 0x10000

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(elf_file) *file = elf_file_from_bytes("fuzzed", (struct bytes){ data, size });
	CLEANUP(elf_symbols_release) struct elf_symbols symbols = { 0 };

	if (!file)
		return 0;
	elf_symbols_read(&symbols, NULL, file);
	AUTO(elf_functions) *functions = elf_functions_open(file, &symbols);

	for (size_t i = 0; i < file->identity.segment_count; i++) {
		const struct elf_segment *segment = &file->identity.segments[i];

		for (uint64_t at = 0; at < MIN(segment->file_size, MAX_SEARCHED_SIZE); at += STEP) {
			struct function_extent found;

			if (elf_functions_find(functions, segment->image_vaddr + at, &found) &&
			    segment->image_vaddr + at - found.image_vaddr >= found.size)
				abort();
		}
	}
	return 0;
}
