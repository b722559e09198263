/* Tells which addresses hold linked code, and finds the raw debug sections. */
#include "debug_file.h"

#include <gelf.h>

#include "arch/descriptor.h"
#include "base/text.h"

static struct bytes *slot_for_section(struct debug_file *file, const char *name)
{
	const char *kind = text_after(name, ".debug_") ?: text_after(name, ".zdebug_") ?: "";

	if (strcmp(kind, "line") == 0)
		return &file->lines;
	if (strcmp(kind, "addr") == 0)
		return &file->addresses;
	if (strcmp(kind, "ranges") == 0)
		return &file->ranges;
	return strcmp(kind, "rnglists.dwo") == 0 ? &file->split_range_lists : NULL;
}

static void note_section(struct debug_file *file, Elf *elf, size_t names, Elf_Scn *section)
{
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header))
		return;
	if (header.sh_flags & SHF_EXECINSTR) {
		file->code.start = MIN(file->code.start, header.sh_addr);
		file->code.end = MAX(file->code.end, header.sh_addr + header.sh_size);
	}

	/* libdw has decompressed these in place. */
	struct bytes *slot = slot_for_section(file, elf_strptr(elf, names, header.sh_name) ?: "");
	Elf_Data *data = slot && !slot->size ? elf_getdata(section, NULL) : NULL;

	if (data && data->d_buf && !(header.sh_flags & SHF_COMPRESSED))
		*slot = (struct bytes){ data->d_buf, data->d_size };
}

struct debug_file debug_file_describe(Dwarf *dwarf)
{
	struct debug_file file = { .code = { UINT64_MAX, 0 }, .address_mask = UINT64_MAX };
	Elf *elf = dwarf_getelf(dwarf);
	GElf_Ehdr header;
	size_t names;

	if (!gelf_getehdr(elf, &header) || elf_getshdrstrndx(elf, &names) != 0)
		return file;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		note_section(&file, elf, names, section);
	if (header.e_type == ET_REL)
		file.code = (struct address_range){ 0, UINT64_MAX };
	file.address_mask = ~architecture_of_elf_machine(header.e_machine)->thumb_bit;
	file.big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
	return file;
}

void entry_ranges(Dwarf_Die *entry, range_list *ranges)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t next = 0; ranges->count < MAX_RANGES_OF_ENTRY &&
				 (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;)
		vector_push(ranges, (struct address_range){ start, end });
}

void debug_file_drop_discarded(const struct debug_file *file, range_list *ranges)
{
	size_t kept = 0;

	vector_for_each (range, ranges)
		if (range->start < range->end && debug_file_has_code_at(file, range->start))
			ranges->items[kept++] =
				(struct address_range){ range->start & file->address_mask,
							range->end & file->address_mask };
	ranges->count = kept;
}

uint64_t entry_number(Dwarf_Die *entry, unsigned int attribute)
{
	Dwarf_Attribute found;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(entry, attribute, &found), &number) == 0 ? number : 0;
}

const char *entry_string(Dwarf_Die *entry, unsigned int attribute)
{
	Dwarf_Attribute found;

	return dwarf_formstring(dwarf_attr(entry, attribute, &found));
}
