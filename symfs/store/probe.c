/* Examines a file for its id, and for the code, symbols and lines that it holds. */
#include "probe.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>

#include "base/cursor.h"
#include "base/text.h"
#include "perfdata/wire/elf_identity.h"

static bool has_ending(const char *name, const char *const *endings)
{
	for (; *endings; endings++) {
		if (text_ends_with(name, *endings))
			return true;
	}
	return false;
}

enum name_kind probe_name(const char *name)
{
	static const char *const useless[] = { ".c",   ".h", ".o",  ".d",   ".a",   ".cc",  ".cpp",
					       ".hpp", ".S", ".lo", ".obj", ".cmd", ".txt", NULL };
	static const char *const packed[] = { ".apk", ".zip", ".ko.xz", ".ko.gz", ".ko.zst", NULL };

	if (has_ending(name, useless))
		return NAME_USELESS;
	return has_ending(name, packed) ? NAME_PACKED : NAME_OTHER;
}

bool probe_header(struct bytes start)
{
	if (start.size < EI_NIDENT || memcmp(start.data, ELFMAG, SELFMAG) != 0)
		return false;
	struct cursor cursor = cursor_over(start, start.data[EI_DATA] == ELFDATA2MSB);

	cursor_skip(&cursor, EI_NIDENT);
	return cursor_u16(&cursor) != ET_CORE;
}

static unsigned int section_content(const GElf_Shdr *header, const char *name)
{
	if (header->sh_type == SHT_NOBITS)
		return 0;
	if (header->sh_flags & SHF_EXECINSTR)
		return CONTENT_CODE;
	if (header->sh_type == SHT_SYMTAB)
		return CONTENT_SYMBOLS;
	if (strcmp(name, ".gnu_debugdata") == 0)
		return CONTENT_MINI_SYMBOLS;
	if (strcmp(name, ".debug_line") == 0 || strcmp(name, ".zdebug_line") == 0)
		return CONTENT_LINES;
	return 0;
}

static unsigned int content_of(Elf *elf, const struct elf_identity *identity, size_t size)
{
	unsigned int content = 0;
	size_t names = 0;

	if (elf_getshdrstrndx(elf, &names) != 0 || !elf_nextscn(elf, NULL))
		content = CONTENT_CODE; /* sstrip leaves only segments */
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;

		if (!gelf_getshdr(section, &header))
			continue;
		const char *name = elf_strptr(elf, names, header.sh_name);
		content |= section_content(&header, name ? name : "");
	}
	for (size_t i = 0; i < identity->segment_count; i++) {
		const struct elf_segment *segment = &identity->segments[i];

		if ((segment->flags & PF_X) &&
		    segment->file_size > size - MIN(size, segment->file_offset))
			content &= ~CONTENT_CODE;
	}
	return content;
}

bool probe_file(struct bytes bytes, struct kept_file *file)
{
	static const char *const relocatable[] = { ".ko", ".dwo", ".dwp", ".debug", NULL };
	struct elf_identity identity;
	GElf_Ehdr header;

	if (!elf_identity_read(bytes, &identity))
		return false;
	elf_version(EV_CURRENT);
	Elf *elf = elf_memory((char *)bytes.data, bytes.size);
	bool is_useful = elf && gelf_getehdr(elf, &header);

	if (is_useful) {
		file->id = identity.build_id.size ? identity.build_id : identity.fingerprint;
		file->content = content_of(elf, &identity, bytes.size);
		/* Modules and dwz files are relocatable like object files, but have build-ids. */
		is_useful = header.e_type == ET_EXEC || header.e_type == ET_DYN ||
			    identity.build_id.size || has_ending(file->origin, relocatable);
	}
	elf_end(elf);
	return is_useful;
}

void probe_debug_links(const char *path, struct debug_links *links)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	Dwarf *dwarf = fd < 0 ? NULL : dwarf_begin(fd, DWARF_C_READ);
	const char *shared_path;
	const void *shared_id;

	if (!dwarf)
		return;
	ssize_t id_size = dwelf_dwarf_gnu_debugaltlink(dwarf, &shared_path, &shared_id);
	if (id_size > 0) {
		links->shared_id = build_id_from_bytes((struct bytes){ shared_id, id_size });
		links->shared_path = xstrdup(shared_path);
	}
	for (Dwarf_CU *unit = NULL; !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, NULL, NULL);) {
		uint8_t type;
		uint64_t id;

		if (!dwarf_cu_info(unit, NULL, &type, NULL, NULL, &id, NULL, NULL) &&
		    (type == DW_UT_skeleton || type == DW_UT_split_compile))
			vector_push(&links->unit_ids, id);
	}
	dwarf_end(dwarf);
}

void debug_links_release(struct debug_links *links)
{
	free(links->shared_path);
	vector_release(&links->unit_ids);
}
