/* An ELF file's Go table: its functions, frame sizes, lines and inlined calls. */
#include "fuzz.h"

#include "symfs/elf/go_table.h"

#define MAX_FUNCTIONS 64
#define BYTES_OF_EACH 16

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(elf_file) *file = elf_file_from_bytes("go", (struct bytes){ data, size });
	AUTO(go_table) *table = file ? go_table_open(file) : NULL;

	for (size_t i = 0; table && i < MIN(go_table_function_count(table), MAX_FUNCTIONS); i++) {
		struct go_function function;

		if (!go_table_function_at(table, i, &function))
			continue;
		for (uint64_t offset = 0; offset < BYTES_OF_EACH; offset++) {
			uint64_t image_vaddr = function.symbol.image_vaddr + offset;
			const struct source_frame *frames;
			struct go_run run;

			go_table_find_frame_size(table, &function, image_vaddr, &run);
			for (size_t n = go_table_find_source(table, image_vaddr, &frames); n-- > 0;)
				if (frames[n].file && !strlen(frames[n].file))
					abort();
		}
	}
	return 0;
}
