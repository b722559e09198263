/*
 * Turns offsets in the file that ran into addresses. The host's copy may have other offsets: strip
 * moves segments, and a debug file has none. So the recording's own program headers come first.
 */
#include "private.h"

static const uint64_t page_sizes[] = { 4096, 16384, 65536 };

static void take_segments(struct layout *layout, const struct elf_identity *identity,
			  uint64_t archive_offset)
{
	layout->count = identity->segment_count;
	for (size_t i = 0; i < layout->count; i++) {
		layout->segments[i] = identity->segments[i];
		layout->segments[i].file_offset += archive_offset;
	}
}

/* Older `perf inject --jit` writes files with no program headers. */
static void take_sections(struct layout *layout, const struct elf_file *file)
{
	vector_for_each (section, &file->sections) {
		const GElf_Shdr *header = &section->header;

		if (elf_section_is_code(section) && layout->count < ELF_MAX_SEGMENTS)
			layout->segments[layout->count++] =
				(struct elf_segment){ header->sh_offset, header->sh_addr,
						      header->sh_size, header->sh_size, PF_X };
	}
}

/* The page size with which mapping the segment gives exactly this length, or 0. */
static uint64_t fitting_page_size(const struct elf_segment *segment,
				  const struct code_mapping *mapping)
{
	for (size_t i = 0; i < ARRAY_SIZE(page_sizes); i++) {
		uint64_t page = page_sizes[i];

		if (mapping->file_offset % page == 0 &&
		    mapping->size ==
			    roundup(segment->image_vaddr % page + segment->memory_size, page))
			return page;
	}
	return 0;
}

static bool is_code(const struct elf_segment *segment)
{
	return (segment->flags & PF_X) && segment->memory_size;
}

/* Where several mappings and segments have one length, they pair up in order. */
static bool infer_offset(const struct image *image, const struct elf_identity *file, size_t index,
			 uint64_t *file_offset)
{
	const struct elf_segment *segment = &file->segments[index];

	for (size_t i = 0; i < image->mapping_count; i++) {
		const struct code_mapping *mapping = &image->mappings[i];
		uint64_t page = fitting_page_size(segment, mapping);
		int surplus = 0, lead = 0;

		for (size_t k = 0; page && k < image->mapping_count; k++) {
			if (image->mappings[k].size == mapping->size) {
				surplus++;
				lead += image->mappings[k].file_offset < mapping->file_offset;
			}
		}
		for (size_t k = 0; page && k < file->segment_count; k++) {
			if (is_code(&file->segments[k]) &&
			    fitting_page_size(&file->segments[k], mapping)) {
				surplus--;
				lead -= k < index;
			}
		}
		if (page && !surplus && !lead) {
			*file_offset = mapping->file_offset + segment->image_vaddr % page;
			return true;
		}
	}
	return false;
}

/* The lengths of the recorded mappings tell which segment each was. */
static void infer_from_mappings(const struct image *image, const struct elf_file *file,
				struct layout *layout)
{
	for (size_t i = 0; i < file->identity.segment_count; i++) {
		struct elf_segment segment = file->identity.segments[i];
		/* The first segment holds the ELF header, and is mapped with room for the rest. */
		bool is_trusted = file->has_code || segment.file_size == segment.memory_size ||
				  (i == 0 && segment.file_offset == 0);

		if (!is_code(&segment)) {
			if (!file->has_code)
				continue;
		} else if (!(i == 0 && is_trusted) &&
			   !infer_offset(image, &file->identity, i, &segment.file_offset) &&
			   !is_trusted) {
			continue;
		}
		if (is_code(&segment))
			segment.file_size = segment.memory_size;
		layout->segments[layout->count++] = segment;
	}
}

static void take_recorded(struct layout *layout, const struct elf_identity *recorded,
			  const struct binary *binary)
{
	const struct elf_file *fixed = binary_fixed_file(binary);

	take_segments(layout, recorded, 0);
	for (size_t i = 0; fixed && i < layout->count; i++)
		layout->segments[i].image_vaddr += elf_file_distance_from(fixed, recorded);
}

/* A fixed program runs at its own addresses, wherever patchelf or strip has put its bytes. */
static void take_mappings(const struct image *image, struct layout *layout)
{
	for (size_t i = 0; i < image->mapping_count; i++) {
		const struct code_mapping *mapping = &image->mappings[i];

		layout->segments[layout->count++] =
			(struct elf_segment){ mapping->file_offset, mapping->runtime_addr,
					      mapping->size, mapping->size, PF_X };
	}
}

/* A program that is mapped as data, or by an emulator, lies elsewhere. */
static bool runs_where_linked(const struct image *image, const struct elf_file *file)
{
	const struct code_mapping *first = &image->mappings[0];

	for (size_t i = 0; i < file->identity.segment_count; i++) {
		const struct elf_segment *segment = &file->identity.segments[i];

		if (file->header.e_type == ET_EXEC && is_code(segment) &&
		    segment->image_vaddr + segment->memory_size - 1 - first->runtime_addr <
			    first->size)
			return true;
	}
	return false;
}

const struct layout *image_layout(struct image *image)
{
	const struct binary *binary = image_binary(image);
	const struct elf_identity *recorded = &image->identity;
	struct layout *layout = &image->layout;

	if (layout->is_current)
		return layout;
	layout->count = 0;
	if (recorded->segment_count) {
		take_recorded(layout, recorded, binary);
	} else if (binary->files.count) {
		const struct elf_file *file = binary->code ?: binary->files.items[0];

		if (!file->identity.segment_count && file->has_code)
			take_sections(layout, file);
		else if (file->archive_offset || image->kind == IMAGE_VDSO)
			take_segments(layout, &file->identity, file->archive_offset);
		else if (runs_where_linked(image, file))
			take_mappings(image, layout);
		else
			infer_from_mappings(image, file, layout);
	}
	layout->is_current = true;
	return layout;
}

bool layout_fits_mappings(const struct image *image, const struct elf_file *file)
{
	for (size_t i = 0; i < file->identity.segment_count; i++)
		for (size_t k = 0; is_code(&file->identity.segments[i]) && k < image->mapping_count;
		     k++)
			if (fitting_page_size(&file->identity.segments[i], &image->mappings[k]))
				return true;
	return false;
}

/* simpleperf records one pair of positions, or once only the address of the first code. */
static uint64_t vaddr_as_recorded(const struct image *image, uint64_t file_offset)
{
	const struct path_record *record = image->record;

	if (!record->has_min_vaddr)
		return file_offset;
	return file_offset + record->min_vaddr -
	       (record->has_min_vaddr_offset ? record->min_vaddr_offset
					     : image->mappings[0].file_offset);
}

bool layout_offset_to_vaddr(struct image *image, uint64_t file_offset, uint64_t *image_vaddr)
{
	const struct layout *layout = image_layout(image);
	bool is_found = false;

	for (size_t i = 0; i < layout->count; i++) {
		const struct elf_segment *segment = &layout->segments[i];

		if (file_offset - segment->file_offset < segment->file_size) {
			*image_vaddr = file_offset - segment->file_offset + segment->image_vaddr;
			if (segment->flags & PF_X)
				return true;
			is_found = true;
		}
	}
	if (is_found || !image->record->symbols.ranges.count)
		return is_found;
	*image_vaddr = vaddr_as_recorded(image, file_offset);
	return true;
}

/* How far into its first page a segment starts. */
static uint64_t lead_of(const struct elf_segment *segment)
{
	return segment->image_vaddr % page_sizes[0];
}

uint64_t image_code_beyond(struct image *image, uint64_t start_offset, bool is_executable,
			   uint64_t distance, uint64_t *offset)
{
	const struct layout *layout = image_layout(image);
	const struct elf_segment *segments = layout->segments;

	for (size_t i = 0; i < layout->count; i++) {
		const struct elf_segment *mapped = &segments[i];
		const struct elf_segment *code = is_executable ? mapped : mapped + 1;
		uint64_t image_vaddr =
			start_offset - mapped->file_offset + mapped->image_vaddr + distance;

		if (code == segments + layout->count || !is_code(code) ||
		    start_offset - mapped->file_offset + lead_of(mapped) >=
			    mapped->file_size + lead_of(mapped))
			continue;
		uint64_t inside = image_vaddr - code->image_vaddr + lead_of(code);

		if (inside < code->file_size + lead_of(code)) {
			*offset = image_vaddr - code->image_vaddr + code->file_offset;
			return code->file_size + lead_of(code) - inside;
		}
	}
	return 0;
}

void image_presume_moved(struct image *image)
{
	image->is_presumed_moved = true;
}
