/* Reads an ELF file's build-id, loadable segments and fingerprint, without libelf. */
#include "perfdata/wire/elf_identity.h"

#include <elf.h>

#include "base/cursor.h"

#define FINGERPRINT_SIZE 16

struct header_table {
	uint64_t file_offset;
	uint16_t entry_size, count;
};

struct elf_header {
	struct bytes file;
	bool big_endian;
	size_t word_size, size;
	uint64_t entry_vaddr;
	struct header_table programs, sections;
};

/* The part of the range that the file has. */
static struct bytes file_part(struct bytes file, uint64_t offset, uint64_t size)
{
	if (offset >= file.size)
		return (struct bytes){ file.data, 0 };
	return (struct bytes){ file.data + offset, MIN(size, file.size - offset) };
}

/* Leaves out the entries that lie past the end of the file. */
static void fit_table(struct bytes file, struct header_table *table)
{
	size_t room = file_part(file, table->file_offset, UINT64_MAX).size;

	table->count = table->entry_size ? MIN(table->count, room / table->entry_size) : 0;
}

static bool read_header(struct bytes file, struct elf_header *header)
{
	if (file.size < EI_NIDENT || memcmp(file.data, ELFMAG, SELFMAG) != 0)
		return false;
	uint8_t class = file.data[EI_CLASS], order = file.data[EI_DATA];

	if ((class != ELFCLASS32 && class != ELFCLASS64) ||
	    (order != ELFDATA2LSB && order != ELFDATA2MSB))
		return false;
	*header = (struct elf_header){ .file = file,
				       .big_endian = order == ELFDATA2MSB,
				       .word_size = class == ELFCLASS64 ? 8 : 4 };
	struct cursor cursor = cursor_over(file, header->big_endian);

	cursor_skip(&cursor, offsetof(Elf32_Ehdr, e_entry));
	header->entry_vaddr = cursor_word(&cursor, header->word_size);
	header->programs.file_offset = cursor_word(&cursor, header->word_size);
	header->sections.file_offset = cursor_word(&cursor, header->word_size);
	cursor_skip(&cursor, 4 + 2); /* e_flags, e_ehsize */
	header->programs.entry_size = cursor_u16(&cursor);
	header->programs.count = cursor_u16(&cursor);
	header->sections.entry_size = cursor_u16(&cursor);
	header->sections.count = cursor_u16(&cursor);
	cursor_skip(&cursor, 2); /* e_shstrndx */
	header->size = file.size - cursor.left;
	fit_table(file, &header->programs);
	fit_table(file, &header->sections);
	return !cursor.failed;
}

static struct cursor table_entry(const struct elf_header *header, const struct header_table *table,
				 size_t index)
{
	struct bytes all = file_part(header->file, table->file_offset, UINT64_MAX);

	return cursor_over(file_part(all, (uint64_t)index * table->entry_size, table->entry_size),
			   header->big_endian);
}

/* Returns the type, or PT_NULL for a header that is cut. */
static uint32_t read_segment(const struct elf_header *header, size_t index,
			     struct elf_segment *segment)
{
	struct cursor cursor = table_entry(header, &header->programs, index);
	size_t word = header->word_size;
	uint32_t type = cursor_u32(&cursor);

	if (word == 8)
		segment->flags = cursor_u32(&cursor);
	segment->file_offset = cursor_word(&cursor, word);
	segment->image_vaddr = cursor_word(&cursor, word);
	cursor_skip(&cursor, word); /* p_paddr */
	segment->file_size = cursor_word(&cursor, word);
	segment->memory_size = cursor_word(&cursor, word);
	if (word == 4)
		segment->flags = cursor_u32(&cursor);
	return cursor.failed ? PT_NULL : type;
}

struct build_id elf_notes_build_id(struct bytes notes, bool big_endian)
{
	struct cursor cursor = cursor_over(notes, big_endian);

	while (cursor.left) {
		uint32_t name_size = cursor_u32(&cursor);
		uint32_t value_size = cursor_u32(&cursor);
		uint32_t type = cursor_u32(&cursor);
		struct bytes name = cursor_bytes(&cursor, name_size);

		cursor_skip(&cursor, -name_size & 3);
		struct bytes value = cursor_bytes(&cursor, value_size);

		if (!cursor.failed && type == NT_GNU_BUILD_ID &&
		    name.size == sizeof(ELF_NOTE_GNU) &&
		    memcmp(name.data, ELF_NOTE_GNU, name.size) == 0)
			return build_id_from_bytes(value);
		cursor_skip(&cursor, -value_size & 3);
	}
	return (struct build_id){ 0 };
}

/* Notes may overlap, so `budget` bounds the bytes that a crafted file can have us search. */
static struct build_id search_notes(const struct elf_header *header, uint64_t file_offset,
				    uint64_t size, size_t *budget)
{
	struct bytes notes = file_part(header->file, file_offset, MIN(size, *budget));

	*budget -= notes.size;
	return elf_notes_build_id(notes, header->big_endian);
}

/* Modules have no segments, and a debug file's segments may point at nothing. */
static struct build_id build_id_in_sections(const struct elf_header *header)
{
	struct build_id id = { 0 };
	size_t word = header->word_size, budget = header->file.size;

	for (size_t i = 0; i < header->sections.count && !id.size; i++) {
		struct cursor cursor = table_entry(header, &header->sections, i);

		cursor_skip(&cursor, 4); /* sh_name */
		uint32_t type = cursor_u32(&cursor);

		cursor_skip(&cursor, 2 * word); /* sh_flags, sh_addr */
		uint64_t file_offset = cursor_word(&cursor, word);
		uint64_t size = cursor_word(&cursor, word);

		if (!cursor.failed && type == SHT_NOTE)
			id = search_notes(header, file_offset, size, &budget);
	}
	return id;
}

static void hash_word(uint64_t hash[2], uint64_t word)
{
	hash[0] = (hash[0] ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	hash[0] ^= hash[0] >> 29;
	hash[1] = (hash[1] + hash[0]) * UINT64_C(0xd6e8feb86659fd93);
	hash[1] ^= hash[1] >> 32;
}

static uint64_t without_byte(uint64_t word, uint8_t byte)
{
	const uint64_t ones = UINT64_C(0x0101010101010101), low_bits = 0x7f * ones;
	uint64_t difference = word ^ (byte * ones);
	uint64_t differing = (((difference & low_bits) + low_bits) | difference) & ~low_bits;

	return word & ((differing >> 7) * 0xff);
}

/* lld pads between sections with traps (x86, ARM, MIPS), which GNU strip turns into zeros. */
static uint64_t without_padding(uint64_t word)
{
	return without_byte(without_byte(without_byte(word, 0xcc), 0xd4), 0xef);
}

static void hash_code(uint64_t hash[2], struct bytes code)
{
	struct cursor cursor = cursor_over(code, false);

	hash_word(hash, code.size);
	while (cursor.left >= 8)
		hash_word(hash, without_padding(cursor_u64(&cursor)));
	while (cursor.left)
		hash_word(hash, without_padding(cursor_u8(&cursor)));
}

static struct build_id finish_hash(uint64_t hash[2])
{
	struct build_id fingerprint = { .size = FINGERPRINT_SIZE };

	hash_word(hash, hash[1]);
	for (size_t i = 0; i < fingerprint.size; i++)
		fingerprint.bytes[i] = (uint8_t)(hash[i / 8] >> (8 * (i % 8)));
	return fingerprint;
}

/*
 * The ELF header and the program headers may lie in an executable segment, and strip rewrites
 * them, so they are left out. A debug file has no code, and so no fingerprint.
 */
static struct build_id fingerprint_of(const struct elf_header *header,
				      const struct elf_identity *identity)
{
	uint64_t headers_end = header->size, hash[2] = { 1, 2 };
	bool has_code = false;

	if (header->programs.file_offset == header->size)
		headers_end += (uint64_t)header->programs.count * header->programs.entry_size;
	for (size_t i = 0; i < identity->segment_count; i++) {
		const struct elf_segment *segment = &identity->segments[i];
		uint64_t skipped = headers_end - MIN(headers_end, segment->file_offset);

		if (!(segment->flags & PF_X))
			continue;
		struct bytes whole =
			file_part(header->file, segment->file_offset, segment->file_size);
		struct bytes code = file_part(whole, skipped, UINT64_MAX);

		hash_word(hash, segment->image_vaddr);
		hash_code(hash, code);
		has_code |= code.size > 0;
	}
	return has_code ? finish_hash(hash) : (struct build_id){ 0 };
}

/*
 * Where the code starts in a segment that begins with the dynamic linker's tables, or 0. Linkers
 * put the strings and the relocations last among those. Section headers would tell, but sstrip
 * removes them.
 */
static uint64_t end_of_tables(const struct elf_header *header, struct bytes dynamic,
			      const struct elf_segment *segment)
{
	static const uint8_t tables[][2] = { { DT_STRTAB, DT_STRSZ },
					     { DT_REL, DT_RELSZ },
					     { DT_RELA, DT_RELASZ },
					     { DT_JMPREL, DT_PLTRELSZ } };
	struct cursor cursor = cursor_over(dynamic, header->big_endian);
	uint64_t values[DT_JMPREL + 1] = { 0 }, end = 0;
	uint64_t limit = segment->image_vaddr + segment->file_size - 1;

	for (uint64_t tag; (tag = cursor_word(&cursor, header->word_size));) {
		uint64_t value = cursor_word(&cursor, header->word_size);

		if (tag < ARRAY_SIZE(values))
			values[tag] = value;
	}
	/* A table that a linker script has put after code must not hide that code. */
	if (values[DT_INIT] > segment->image_vaddr)
		limit = MIN(limit, values[DT_INIT]);
	else if (header->entry_vaddr > segment->image_vaddr)
		limit = MIN(limit, header->entry_vaddr);
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		uint64_t start = values[tables[i][0]], table_end = start + values[tables[i][1]];

		if (start > segment->image_vaddr && table_end >= start && table_end <= limit)
			end = MAX(end, table_end);
	}
	return end;
}

static struct build_id code_fingerprint_of(const struct elf_header *header, struct bytes dynamic,
					   const struct elf_identity *identity)
{
	uint64_t hash[2] = { 3, 4 };
	bool has_tables = false;

	for (size_t i = 0; i < identity->segment_count; i++) {
		const struct elf_segment *segment = &identity->segments[i];

		if (!(segment->flags & PF_X))
			continue;
		uint64_t tables_end = end_of_tables(header, dynamic, segment);
		uint64_t start = tables_end ?: segment->image_vaddr;
		struct bytes whole =
			file_part(header->file, segment->file_offset, segment->file_size);

		/* The tables come before all code, so a first segment without them settles it. */
		has_tables |= tables_end != 0;
		if (!has_tables)
			break;
		hash_word(hash, start);
		hash_code(hash, file_part(whole, start - segment->image_vaddr, UINT64_MAX));
	}
	return has_tables ? finish_hash(hash) : (struct build_id){ 0 };
}

bool elf_identity_read(struct bytes file, struct elf_identity *identity)
{
	struct elf_header header;
	size_t note_budget = file.size;
	struct bytes dynamic = { 0 };

	memset(identity, 0, sizeof(*identity));
	if (!read_header(file, &header))
		return false;
	for (size_t i = 0; i < header.programs.count; i++) {
		struct elf_segment segment = { 0 };
		uint32_t type = read_segment(&header, i, &segment);

		if (type == PT_LOAD && identity->segment_count < ELF_MAX_SEGMENTS)
			identity->segments[identity->segment_count++] = segment;
		else if (type == PT_DYNAMIC)
			dynamic = file_part(file, segment.file_offset, segment.file_size);
		else if (type == PT_NOTE && !identity->build_id.size)
			identity->build_id = search_notes(&header, segment.file_offset,
							  segment.file_size, &note_budget);
	}
	if (!identity->build_id.size)
		identity->build_id = build_id_in_sections(&header);
	if (!identity->build_id.size)
		identity->fingerprint = fingerprint_of(&header, identity);
	if (identity->fingerprint.size)
		identity->code_fingerprint = code_fingerprint_of(&header, dynamic, identity);
	return true;
}
