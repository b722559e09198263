/* Moves a library in memory, as prelink does on disk, so that its copies share their addresses. */
#include "symfs/elf/elf_file.h"

/* libelf refuses a number that a 32-bit file has no room for. */
static uint64_t moved(const struct elf_file *file, uint64_t image_vaddr, uint64_t distance)
{
	return (image_vaddr + distance) & (elf_file_word_size(file) == 8 ? UINT64_MAX : UINT32_MAX);
}

uint64_t elf_file_distance_from(const struct elf_file *file, const struct elf_identity *copy)
{
	/* A fixed program's code stays where it is, even when patchelf adds a page in front. */
	if (file->header.e_type != ET_DYN || !file->identity.segment_count || !copy->segment_count)
		return 0;
	return file->identity.segments[0].image_vaddr - copy->segments[0].image_vaddr;
}

void elf_file_move(struct elf_file *file, uint64_t distance)
{
	GElf_Phdr segment;

	file->moved_by += distance;
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		segment.p_vaddr = moved(file, segment.p_vaddr, distance);
		gelf_update_phdr(file->elf, i, &segment);
	}
	for (size_t i = 0; i < file->identity.segment_count; i++)
		file->identity.segments[i].image_vaddr += distance;
	vector_for_each (section, &file->sections) {
		GElf_Shdr *header = &section->header;

		if (header->sh_flags & SHF_ALLOC) {
			header->sh_addr = moved(file, header->sh_addr, distance);
			gelf_update_shdr(section->handle, header);
		}
	}
	if (file->header.e_entry) {
		file->header.e_entry = moved(file, file->header.e_entry, distance);
		gelf_update_ehdr(file->elf, &file->header);
	}
}
