#include "symfs/elf/elf_file.h"

#include <sys/mman.h>
#include <zip.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/text.h"
#include "symfs/elf/decompress.h"
#include "symfs/elf/go_table.h"

/* A library can only be mapped from an archive if it starts on a page. */
#define SMALLEST_PAGE_SIZE 4096
/* An .eh_frame of this size holds only its terminator. */
#define EMPTY_EH_FRAME_SIZE 4

static struct bytes slice(struct bytes bytes, uint64_t offset, uint64_t size)
{
	struct cursor cursor = cursor_over(bytes, false);

	cursor_skip(&cursor, offset);
	return cursor_bytes(&cursor, MIN(size, cursor.left));
}

struct bytes elf_section_bytes(const struct elf_file *file, const struct elf_section *section)
{
	if (!section || section->header.sh_type == SHT_NOBITS)
		return (struct bytes){ 0 };
	return slice(file->bytes, section->header.sh_offset, section->header.sh_size);
}

const struct elf_section *elf_file_section(const struct elf_file *file, const char *name)
{
	vector_for_each (section, &file->sections)
		if (strcmp(section->name, name) == 0 && section->header.sh_type != SHT_NOBITS &&
		    section->header.sh_size)
			return section;
	return NULL;
}

struct bytes elf_file_bytes_at(const struct elf_file *file, uint64_t image_vaddr)
{
	if (!file->has_code)
		return (struct bytes){ 0 };
	for (size_t i = 0; i < file->identity.segment_count; i++) {
		const struct elf_segment *segment = &file->identity.segments[i];

		if (image_vaddr - segment->image_vaddr < segment->file_size)
			return slice(slice(file->bytes, segment->file_offset, segment->file_size),
				     image_vaddr - segment->image_vaddr, UINT64_MAX);
	}
	if (file->identity.segment_count)
		return (struct bytes){ 0 };
	vector_for_each (section, &file->sections)
		if ((section->header.sh_flags & SHF_ALLOC) &&
		    image_vaddr - section->header.sh_addr < section->header.sh_size)
			return slice(elf_section_bytes(file, section),
				     image_vaddr - section->header.sh_addr, UINT64_MAX);
	return (struct bytes){ 0 };
}

static void read_sections(struct elf_file *file)
{
	size_t names = 0;

	if (elf_getshdrstrndx(file->elf, &names) != 0)
		return;
	for (Elf_Scn *handle = elf_getscn(file->elf, 0); handle;
	     handle = elf_nextscn(file->elf, handle)) {
		struct elf_section section = { .handle = handle };

		if (!gelf_getshdr(handle, &section.header))
			return;
		section.name = elf_strptr(file->elf, names, section.header.sh_name) ?: "";
		vector_push(&file->sections, section);
	}
}

/* Sections that share their bytes would let a small file cost any amount of time. */
static bool sections_fit(const struct elf_file *file)
{
	uint64_t total = 0;

	vector_for_each (section, &file->sections)
		total += elf_section_bytes(file, section).size;
	return total <= 2 * (uint64_t)file->bytes.size;
}

static bool stays_loaded_as_code(const struct elf_section *section)
{
	return elf_section_is_code(section) && !text_starts_with(section->name, ".init");
}

static void place_section(struct elf_section *section, uint64_t *next_vaddr)
{
	section->header.sh_addr = roundup(*next_vaddr, MAX(section->header.sh_addralign, 1));
	*next_vaddr = section->header.sh_addr + section->header.sh_size;
	gelf_update_shdr(section->handle, &section->header);
}

/*
 * The kernel puts a module's code first, in the order of its sections. It sizes the PLT and the
 * ftrace trampoline while it loads, so the file does not say where the code after them goes.
 */
static void place_module_sections(struct elf_file *file)
{
	uint64_t next_vaddr = MODULE_BASE_VADDR;
	bool is_certain = true;

	vector_for_each (section, &file->sections) {
		if (!stays_loaded_as_code(section))
			continue;
		place_section(section, &next_vaddr);
		is_certain &= strcmp(section->name, ".plt") != 0 &&
			      strcmp(section->name, ".text.ftrace_trampoline") != 0;
		if (is_certain)
			file->module_certain_end = next_vaddr;
	}
	vector_for_each (section, &file->sections)
		if ((section->header.sh_flags & SHF_ALLOC) && !stays_loaded_as_code(section))
			place_section(section, &next_vaddr);
}

static void note_contents(struct elf_file *file)
{
	const struct elf_section *eh_frame = elf_file_section(file, ".eh_frame");

	/* sstrip leaves no sections at all. */
	file->has_code = file->sections.count <= 1;
	vector_for_each (section, &file->sections) {
		file->has_code |=
			elf_section_is_code(section) && elf_section_bytes(file, section).size;
		file->has_symtab |= section->header.sh_type == SHT_SYMTAB;
	}
	file->has_lines =
		elf_file_section(file, ".debug_line") || elf_file_section(file, ".zdebug_line");
	file->has_debug_frame =
		elf_file_section(file, ".debug_frame") || elf_file_section(file, ".zdebug_frame");
	file->has_unwind_tables = file->has_debug_frame || elf_file_section(file, ".ARM.exidx") ||
				  (eh_frame && eh_frame->header.sh_size > EMPTY_EH_FRAME_SIZE);
}

static bool parse(struct elf_file *file, struct bytes bytes)
{
	if (!elf_identity_read(bytes, &file->identity))
		return false;
	elf_version(EV_CURRENT);
	file->bytes = bytes;
	file->elf = elf_memory((char *)bytes.data, bytes.size);
	if (!file->elf || !gelf_getehdr(file->elf, &file->header))
		return false;
	file->architecture = architecture_of_elf_machine(file->header.e_machine);
	read_sections(file);
	if (!sections_fit(file))
		return false;
	if (file->header.e_type == ET_REL)
		place_module_sections(file);
	note_contents(file);
	return true;
}

static struct elf_file *create(const char *path)
{
	struct elf_file *file = xcalloc(1, sizeof(*file));

	file->path = xstrdup(path);
	return file;
}

/* libelf changes headers in place. The mapping is private, so the file stays as it is. */
static bool map(struct elf_file *file)
{
	AUTO(error) *error = file_map(file->path, &file->mapping);

	return file->mapping.size && mprotect((void *)file->mapping.data, file->mapping.size,
					      PROT_READ | PROT_WRITE) == 0;
}

static bool parse_packed(struct elf_file *file, struct bytes packed)
{
	return decompress(packed, &file->copy) && parse(file, buffer_bytes(&file->copy));
}

struct elf_file *elf_file_open(const char *path)
{
	AUTO(elf_file) *file = create(path);

	if (!map(file))
		return NULL;
	if (is_compressed(file->mapping))
		return parse_packed(file, file->mapping) ? TAKE(file) : NULL;
	return parse(file, file->mapping) ? TAKE(file) : NULL;
}

struct elf_file *elf_file_from_bytes(const char *name, struct bytes bytes)
{
	AUTO(elf_file) *file = create(name);

	if (is_compressed(bytes))
		return parse_packed(file, bytes) ? TAKE(file) : NULL;
	buffer_append(&file->copy, bytes.data, bytes.size);
	return parse(file, buffer_bytes(&file->copy)) ? TAKE(file) : NULL;
}

static bool has_code_up_to(const struct elf_identity *identity, uint64_t file_offset)
{
	for (size_t i = 0; i < identity->segment_count; i++)
		if ((identity->segments[i].flags & PF_X) &&
		    identity->segments[i].file_offset + identity->segments[i].file_size >
			    file_offset)
			return true;
	return false;
}

/* libzip does not tell where a member lies, so this looks back for the library's header. */
struct elf_file *elf_file_open_at(const char *archive_path, uint64_t file_offset)
{
	AUTO(elf_file) *file = create(archive_path);

	if (!map(file) || file_offset >= file->mapping.size)
		return NULL;
	for (uint64_t page = file_offset / SMALLEST_PAGE_SIZE; page > 0; page--) {
		file->archive_offset = page * SMALLEST_PAGE_SIZE;
		struct bytes rest = slice(file->mapping, file->archive_offset, UINT64_MAX);

		if (rest.size < SELFMAG || memcmp(rest.data, ELFMAG, SELFMAG) != 0)
			continue;
		bool found = parse(file, rest) &&
			     has_code_up_to(&file->identity, file_offset - file->archive_offset);

		return found ? TAKE(file) : NULL;
	}
	return NULL;
}

static bool read_member(zip_t *archive, const char *name, size_t limit, struct buffer *contents)
{
	zip_stat_t status;

	if (zip_stat(archive, name, 0, &status) != 0 || status.size > limit)
		return false;
	zip_file_t *member = zip_fopen_index(archive, status.index, 0);

	if (!member)
		return false;
	zip_int64_t got = zip_fread(member, buffer_extend(contents, status.size), status.size);

	return zip_fclose(member) == 0 && got == (zip_int64_t)status.size;
}

struct elf_file *elf_file_open_member(const char *archive_path, const char *member)
{
	AUTO(elf_file) *file = create(archive_path);
	zip_t *archive = map(file) ? zip_open(archive_path, ZIP_RDONLY, NULL) : NULL;

	if (!archive)
		return NULL;
	bool found =
		read_member(archive, member, decompress_limit(file->mapping.size), &file->copy);

	zip_discard(archive);
	return found && parse(file, buffer_bytes(&file->copy)) ? TAKE(file) : NULL;
}

void elf_file_destroy(struct elf_file *file)
{
	go_table_destroy(file->go_table);
	dwarf_end(file->dwarf);
	elf_end(file->elf);
	vector_for_each (contents, &file->unpacked_sections)
		free(*contents);
	vector_release(&file->unpacked_sections);
	vector_release(&file->sections);
	buffer_release(&file->copy);
	file_unmap(&file->mapping);
	free(file->path);
	free(file);
}
