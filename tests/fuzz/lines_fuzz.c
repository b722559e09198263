/* An ELF file's DWARF, through the line index. */
#include "fuzz.h"

#include "../../symfs/symbols/line_index.h"

#define SEED_CODE_START 0x1000
#define SEED_CODE_SIZE 0x200

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *copy = xmemdup(data, size);
	const struct source_frame *frames;

	elf_version(EV_CURRENT);
	Elf *elf = elf_memory(copy, size);
	Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;

	if (dwarf) {
		AUTO(line_index) *index = line_index_create(dwarf, NULL, NULL);

		for (uint64_t offset = 0; offset < SEED_CODE_SIZE; offset += 4)
			line_index_find(index, SEED_CODE_START + offset, &frames);
	}
	dwarf_end(dwarf);
	elf_end(elf);
	return 0;
}
