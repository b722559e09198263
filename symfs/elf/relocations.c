#include "relocations.h"

#include <limits.h>

struct relocations relocations_of(const struct elf_file *file, const struct elf_section *section)
{
	struct relocations relocations = { .has_addends = section->header.sh_type == SHT_RELA,
					   .word_size =
						   gelf_fsize(file->elf, ELF_T_ADDR, 1, EV_CURRENT),
					   .moved_by = file->moved_by };

	if (relocations.has_addends || section->header.sh_type == SHT_REL) {
		relocations.entries = elf_getdata(section->handle, NULL);
		if (section->header.sh_link < file->sections.count) {
			const struct elf_section *table =
				&file->sections.items[section->header.sh_link];

			relocations.symbols = elf_getdata(table->handle, NULL);
			relocations.names_section = table->header.sh_link;
		}
	}
	return relocations;
}

static bool next_entry(struct relocations *relocations, GElf_Rela *entry)
{
	GElf_Rel plain;

	if (relocations->has_addends)
		return gelf_getrela(relocations->entries, relocations->next++, entry);
	if (!gelf_getrel(relocations->entries, relocations->next++, &plain))
		return false;
	*entry = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	return true;
}

/* libelf has put the entries in the host's byte order. Either kind begins with its place. */
static void skip_outside(struct relocations *relocations, uint64_t first_place, uint64_t last_place)
{
	const Elf_Data *entries = relocations->entries;
	size_t word_size = relocations->word_size;
	size_t entry_size = word_size * (relocations->has_addends ? 3 : 2);
	size_t next = relocations->next;

	if (!entries || !entries->d_buf)
		return;
	for (size_t count = MIN(entries->d_size / entry_size, INT_MAX); next < count; next++) {
		const void *entry = (const char *)entries->d_buf + next * entry_size;
		uint64_t place =
			word_size == 8 ? *(const uint64_t *)entry : *(const uint32_t *)entry;

		if (place + relocations->moved_by - first_place <= last_place - first_place)
			break;
	}
	relocations->next = (int)next;
}

bool relocations_next(struct relocations *relocations, struct relocation *relocation)
{
	return relocations_next_within(relocations, 0, UINT64_MAX, relocation);
}

bool relocations_next_within(struct relocations *relocations, uint64_t first_place,
			     uint64_t last_place, struct relocation *relocation)
{
	GElf_Rela entry;

	skip_outside(relocations, first_place, last_place);
	if (!next_entry(relocations, &entry))
		return false;
	*relocation = (struct relocation){ .place = entry.r_offset + relocations->moved_by,
					   .addend = entry.r_addend,
					   .type = GELF_R_TYPE(entry.r_info) };
	if (GELF_R_SYM(entry.r_info))
		gelf_getsym(relocations->symbols, GELF_R_SYM(entry.r_info), &relocation->symbol);
	return true;
}
