/* What an image offers to others, looked up as the dynamic loader does: through its hash table. */
#pragma once

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

enum export_kind {
	EXPORT_ABSENT,
	EXPORT_PLAIN,
	EXPORT_UNKNOWN, /* The loader chooses its code, or the image's exports cannot be read. */
};

struct exported {
	enum export_kind kind;
	uint64_t entry_vaddr;
};

/* All zeros cannot be read. The rest is borrowed from the file. */
struct exports {
	Elf *elf;
	Elf_Data *symbols;
	size_t names_section;
	const uint32_t *words; /* of the hash table */
	size_t word_count;
	bool is_gnu;
};

/* Takes a section of SHT_GNU_HASH or SHT_HASH. */
struct exports exports_open(Elf *elf, Elf_Scn *hash_table);
struct exported exports_find(const struct exports *exports, const char *name);

static inline bool exports_are_known(const struct exports *exports)
{
	return exports->symbols;
}
