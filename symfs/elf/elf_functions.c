/* Finds functions without symbols: from the unwind tables, or from the code. */
#include "symfs/elf/elf_functions.h"

#include <dwarf.h>

#include "base/cursor.h"

/* Reads the search table in the one encoding that linkers write. */
void elf_functions_by_eh_frame(const struct elf_file *file, const struct elf_section *text,
			       function_list *functions)
{
	static const uint8_t usual_format[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4,
						DW_EH_PE_udata4,
						DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	const struct elf_section *header = elf_file_section(file, ".eh_frame_hdr");
	bool big_endian = elf_file_is_big_endian(file);
	uint64_t done = text->header.sh_addr, end = done + elf_section_bytes(file, text).size;

	if (!header)
		return;
	struct cursor table = cursor_over(elf_section_bytes(file, header), big_endian);
	struct bytes format = cursor_bytes(&table, sizeof(usual_format));
	if (table.failed || memcmp(format.data, usual_format, sizeof(usual_format)) != 0)
		return;
	cursor_skip(&table, 8);
	while (table.left >= 8) {
		uint64_t start = header->header.sh_addr + (int32_t)cursor_u32(&table);
		uint64_t entry_vaddr = header->header.sh_addr + (int32_t)cursor_u32(&table);
		struct cursor entry = cursor_over(elf_file_bytes_at(file, entry_vaddr), big_endian);

		cursor_skip(&entry, 12); /* its length, its CIE and its start */
		uint32_t size = cursor_u32(&entry);
		if (start < done || start >= end || size > end - start)
			continue;
		vector_push(functions, (struct function_extent){ start, size, false });
		done = start + size;
	}
}

/* Adds a function that reaches to `end`, or to the next one that is added. */
static void add_start(function_list *functions, uint64_t start, uint64_t end, bool is_thumb)
{
	if (functions->count)
		vector_last(functions)->size = start - vector_last(functions)->image_vaddr;
	vector_push(functions, (struct function_extent){ start, end - start, is_thumb });
}

/* ARM32 code may have no tables at all, but each function that calls another pushes lr. */
void elf_functions_by_arm_pushes(const struct elf_file *file, const struct elf_section *text,
				 function_list *functions)
{
	const uint32_t arm_mov_ip_sp = 0xe1a0c00d;
	bool big_endian = elf_file_is_big_endian(file) && !(file->header.e_flags & EF_ARM_BE8);
	struct cursor cursor = cursor_over(elf_section_bytes(file, text), big_endian);
	uint64_t end = text->header.sh_addr + cursor.left;

	for (uint64_t at = text->header.sh_addr; cursor.left >= 4; at += 2) {
		struct cursor ahead = cursor;
		uint32_t word = at % 4 ? 0 : cursor_u32(&ahead);
		uint16_t half = cursor_u16(&cursor);

		ahead = cursor;
		if (word == arm_mov_ip_sp || (word & 0xffffe000) == 0xe92d4000 ||
		    word == 0xe52de004)
			add_start(functions, at, end, false);
		else if ((half & 0xff00) == 0xb500 ||
			 (half == 0xe92d && (cursor_u16(&ahead) & 0xe000) == 0x4000))
			add_start(functions, at, end, true);
		/* The halves of an unconditional ARM instruction are no Thumb ones. */
		if (functions->count && !vector_last(functions)->is_thumb && word >> 28 == 0xe) {
			cursor_skip(&cursor, 2);
			at += 2;
		}
	}
}
