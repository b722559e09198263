#pragma once

#include "symfs/elf/elf_file.h"

/* Reads a section of either SHT_REL or SHT_RELA, with its symbols. */
struct relocations {
	Elf_Data *entries, *symbols;
	size_t names_section, word_size;
	uint64_t moved_by;
	bool has_addends;
	int next;
};

struct relocation {
	uint64_t place, addend;
	uint32_t type;
	GElf_Sym symbol; /* zeros where there is none */
};

/* Any other kind of section gives no entries. */
struct relocations relocations_of(const struct elf_file *file, const struct elf_section *section);
bool relocations_next(struct relocations *relocations, struct relocation *relocation);
/* Passes over those whose place is outside the range, which a large library has very many of. */
bool relocations_next_within(struct relocations *relocations, uint64_t first_place,
			     uint64_t last_place, struct relocation *relocation);
