/* Finds a Go program's table, and the runtime's description of the program ("moduledata"). */
#pragma once

#include "base/cursor.h"
#include "base/sort.h"
#include "symfs/elf/elf_file.h"

/* Each is the first release with that layout of the table. */
enum go_version {
	GO_1_2 = 2,
	GO_1_16 = 16,
	GO_1_18 = 18,
	GO_1_20 = 20,
};

struct go_module {
	const struct elf_file *file;
	size_t word_size;
	enum go_version version;
	uint8_t instruction_unit;
	uint64_t table_vaddr;
	uint64_t data_vaddr; /* 0 if the description was not found */
	/* The pointers that the loader fills in: the key is where, and the item is what. */
	VECTOR(struct keyed_item) relocated;
};

/* The size of the part of the header that all versions share. */
#define GO_HEADER_START_SIZE 8

/* Release the module even if this fails. */
bool go_module_find(struct go_module *module, const struct elf_file *file);
void go_module_release(struct go_module *module);

struct cursor go_module_cursor(const struct go_module *module, uint64_t image_vaddr);
/* Word number `index` from an address, as the loader would leave it. 0 outside the file. */
uint64_t go_module_word(const struct go_module *module, uint64_t image_vaddr, uint64_t index);
