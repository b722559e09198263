#include "relocations.h"

struct relocations relocations_of(const struct elf_file *file, const struct elf_section *section)
{
	struct relocations relocations = { .has_addends = section->header.sh_type == SHT_RELA,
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

bool relocations_next(struct relocations *relocations, struct relocation *relocation)
{
	return relocations_next_within(relocations, 0, UINT64_MAX, relocation);
}

bool relocations_next_within(struct relocations *relocations, uint64_t first_place,
			     uint64_t last_place, struct relocation *relocation)
{
	GElf_Rela entry;

	do {
		if (!next_entry(relocations, &entry))
			return false;
		entry.r_offset += relocations->moved_by;
	} while (entry.r_offset < first_place || entry.r_offset > last_place);
	*relocation = (struct relocation){ .place = entry.r_offset,
					   .addend = entry.r_addend,
					   .type = GELF_R_TYPE(entry.r_info) };
	if (GELF_R_SYM(entry.r_info))
		gelf_getsym(relocations->symbols, GELF_R_SYM(entry.r_info), &relocation->symbol);
	return true;
}
