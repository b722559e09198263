/* Reads DT_SONAME as the loader does, from the program headers: a shipped file may lack sections.
 */
#include "symfs/elf/elf_soname.h"

static Elf_Data *dynamic_entries(const struct elf_file *file)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_DYNAMIC)
			return elf_getdata_rawchunk(file->elf, (int64_t)segment.p_offset,
						    segment.p_filesz, ELF_T_DYN);
	return NULL;
}

const char *elf_file_soname(const struct elf_file *file)
{
	Elf_Data *entries = dynamic_entries(file);
	uint64_t strings_vaddr = 0, name_offset = 0;
	GElf_Dyn entry;

	for (int i = 0; entries && gelf_getdyn(entries, i, &entry) && entry.d_tag != DT_NULL; i++) {
		if (entry.d_tag == DT_STRTAB)
			strings_vaddr = entry.d_un.d_ptr;
		else if (entry.d_tag == DT_SONAME)
			name_offset = entry.d_un.d_val;
	}
	if (!strings_vaddr || !name_offset)
		return NULL;
	struct bytes name = elf_file_bytes_at(file, strings_vaddr + name_offset);

	return name.size && memchr(name.data, '\0', name.size) ? (const char *)name.data : NULL;
}
