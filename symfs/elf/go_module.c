/*
 * The table has a section of its own only in some builds: a C linker merges it into .data.rel.ro,
 * and sstrip removes all sections. There it is known by its header, and by the description, whose
 * first word points at that header.
 */
#include "go_module.h"

/* Bytes that look like a header and are none. Each costs a search for its description. */
#define MAX_FALSE_HEADERS 16
#define MAX_PROGRAM_HEADERS 256
#define WORD_OF_FIRST_SLICE 1

struct cursor go_module_cursor(const struct go_module *module, uint64_t image_vaddr)
{
	return cursor_over(elf_file_bytes_at(module->file, image_vaddr),
			   elf_file_is_big_endian(module->file));
}

uint64_t go_module_word(const struct go_module *module, uint64_t image_vaddr, uint64_t index)
{
	uint64_t place = image_vaddr + index * module->word_size;
	size_t after =
		sorted_upper_bound(module->relocated.items, module->relocated.count, key, place);

	if (after && module->relocated.items[after - 1].key == place)
		return module->relocated.items[after - 1].item;
	struct cursor cursor = go_module_cursor(module, place);

	return cursor_word(&cursor, module->word_size);
}

static uint64_t dynamic_entry(const struct go_module *module, uint64_t wanted_tag)
{
	GElf_Phdr segment;

	for (int i = 0; i < MAX_PROGRAM_HEADERS && gelf_getphdr(module->file->elf, i, &segment);
	     i++) {
		if (segment.p_type != PT_DYNAMIC)
			continue;
		struct cursor cursor = go_module_cursor(module, segment.p_vaddr);

		for (uint64_t tag; (tag = cursor_word(&cursor, module->word_size)) != DT_NULL;) {
			uint64_t value = cursor_word(&cursor, module->word_size);

			if (tag == wanted_tag)
				return value;
		}
		break;
	}
	return 0;
}

/* With explicit addends, a linker may leave zeros where the pointers will be. */
static void read_relocations(struct go_module *module)
{
	struct cursor rest = go_module_cursor(module, dynamic_entry(module, DT_RELA));
	struct cursor entries = cursor_split(&rest, dynamic_entry(module, DT_RELASZ));

	while (entries.left) {
		uint64_t place = cursor_word(&entries, module->word_size);
		uint64_t info = cursor_word(&entries, module->word_size);
		uint64_t addend = cursor_word(&entries, module->word_size);

		if (!(module->word_size == 8 ? ELF64_R_SYM(info) : ELF32_R_SYM(info)))
			vector_push(&module->relocated, (struct keyed_item){ place, addend });
	}
	sort_by_key(module->relocated.items, module->relocated.count);
}

static bool read_header(struct go_module *module, struct cursor header)
{
	switch (cursor_u32(&header)) {
	case 0xfffffffb:
		module->version = GO_1_2;
		break;
	case 0xfffffffa:
		module->version = GO_1_16;
		break;
	case 0xfffffff0:
		module->version = GO_1_18;
		break;
	case 0xfffffff1:
		module->version = GO_1_20;
		break;
	default:
		return false;
	}
	uint16_t padding = cursor_u16(&header);
	uint8_t unit = module->instruction_unit = cursor_u8(&header);

	return !padding && (unit == 1 || unit == 2 || unit == 4) &&
	       cursor_u8(&header) == module->word_size;
}

/* After its pointer to the header comes one to the names, or in the oldest layout a length. */
static bool is_description(const struct go_module *module, uint64_t image_vaddr)
{
	uint64_t second = go_module_word(module, image_vaddr, WORD_OF_FIRST_SLICE);

	if (module->version == GO_1_2)
		return second && second == go_module_word(module, image_vaddr, 2);
	uint64_t names_offset = go_module_word(module, module->table_vaddr + GO_HEADER_START_SIZE,
					       module->version >= GO_1_18 ? 3 : 2);

	return second == module->table_vaddr + names_offset;
}

static uint64_t find_description(const struct go_module *module)
{
	const struct elf_identity *identity = &module->file->identity;

	vector_for_each (pointer, &module->relocated)
		if (pointer->item == module->table_vaddr && is_description(module, pointer->key))
			return pointer->key;
	for (size_t i = 0; i < identity->segment_count; i++) {
		if (!(identity->segments[i].flags & PF_W))
			continue;
		uint64_t at = roundup(identity->segments[i].image_vaddr, module->word_size);

		for (struct cursor words = go_module_cursor(module, at); words.left;
		     at += module->word_size)
			if (cursor_word(&words, module->word_size) == module->table_vaddr &&
			    is_description(module, at))
				return at;
	}
	return 0;
}

static bool search_for_table(struct go_module *module)
{
	const struct elf_identity *identity = &module->file->identity;
	size_t false_headers = 0;

	/* From the last segment back, since the first ones are code. */
	for (size_t i = identity->segment_count; i-- > 0;) {
		uint64_t at = roundup(identity->segments[i].image_vaddr, module->word_size);

		for (struct cursor rest = go_module_cursor(module, at); rest.left;
		     cursor_skip(&rest, module->word_size), at += module->word_size) {
			if (!read_header(module, rest))
				continue;
			module->table_vaddr = at;
			module->data_vaddr = find_description(module);
			if (module->data_vaddr || ++false_headers == MAX_FALSE_HEADERS)
				return module->data_vaddr;
		}
	}
	return false;
}

bool go_module_find(struct go_module *module, const struct elf_file *file)
{
	const struct elf_section *section =
		elf_file_section(file, ".gopclntab")
			?: elf_file_section(file, ".data.rel.ro.gopclntab");

	*module = (struct go_module){ .file = file, .word_size = elf_file_word_size(file) };
	if (!section && !elf_file_section(file, ".noptrdata") && file->sections.count > 1)
		return false;
	read_relocations(module);
	if (!section || !read_header(module, go_module_cursor(module, section->header.sh_addr)))
		return search_for_table(module);
	module->table_vaddr = section->header.sh_addr;
	module->data_vaddr = find_description(module);
	return true;
}

void go_module_release(struct go_module *module)
{
	vector_release(&module->relocated);
}
