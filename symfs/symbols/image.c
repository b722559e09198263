/* What an image is called, and which source of names answers for each kind of image. */
#include <ctype.h>

#include "base/text.h"
#include "line_index.h"
#include "private.h"

uint32_t image_index(const struct image *image)
{
	return image->index;
}

enum image_kind image_kind(const struct image *image)
{
	return image->kind;
}

const char *image_device_path(const struct image *image)
{
	return image->record->path;
}

bool image_was_deleted(const struct image *image)
{
	return text_ends_with(image->record->path, DELETED_SUFFIX);
}

char *image_holding_file(const struct image *image)
{
	const char *path = image->record->path, *separator = strstr(path, ARCHIVE_SEPARATOR);

	if (separator)
		return xstrndup(path, separator - path);
	return xstrndup(path,
			strlen(path) - (image_was_deleted(image) ? strlen(DELETED_SUFFIX) : 0));
}

const char *image_short_name(const struct image *image)
{
	return image->short_name;
}

bool image_is_library(const struct image *image)
{
	for (const char *rest = image->short_name; (rest = strstr(rest, ".so"));) {
		rest += strlen(".so");
		if (!isalpha((unsigned char)*rest))
			return true;
	}
	return image->kind == IMAGE_VDSO;
}

const struct build_id *image_recorded_id(const struct image *image)
{
	return elf_identity_id(image_identity(image_set_at(image->set, image->index)));
}

bool image_offset_to_vaddr(struct image *image, uint64_t offset, uint64_t *image_vaddr)
{
	switch (image->kind) {
	case IMAGE_FILE:
	case IMAGE_VDSO:
		return layout_offset_to_vaddr(image, offset, image_vaddr);
	case IMAGE_KERNEL:
	case IMAGE_MODULE:
		*image_vaddr = kernel_offset_to_vaddr(image, offset);
		return true;
	case IMAGE_JIT:
		*image_vaddr = jit_offset_to_vaddr(image, offset);
		return true;
	case IMAGE_UNKNOWN:
		break;
	}
	return false;
}

static const struct symbol *file_find_symbol(struct image *image, uint64_t image_vaddr)
{
	struct range_table *recorded = &image->record->symbols;
	struct binary *binary = image_binary(image);

	if (recorded->ranges.count && !binary->is_proven)
		return range_table_symbol(recorded, image_vaddr);
	return elf_symbols_find(binary_symbols(binary), image_vaddr)
		       ?: range_table_symbol(recorded, image_vaddr);
}

const struct symbol *image_find_symbol(struct image *image, uint64_t image_vaddr)
{
	switch (image->kind) {
	case IMAGE_FILE:
	case IMAGE_VDSO:
		return java_restore_symbol(image, file_find_symbol(image, image_vaddr));
	case IMAGE_KERNEL:
	case IMAGE_MODULE:
		return kernel_find_symbol(image, image_vaddr);
	case IMAGE_JIT:
		return java_restore_symbol(image, jit_find_symbol(image, image_vaddr));
	case IMAGE_UNKNOWN:
		break;
	}
	return NULL;
}

void image_other_names(struct image *image, uint64_t offset, string_list *names)
{
	uint64_t image_vaddr;

	if (image->kind == IMAGE_JIT)
		jit_other_names(image, offset, names);
	if (image->kind != IMAGE_FILE || !image_offset_to_vaddr(image, offset, &image_vaddr))
		return;
	const struct elf_symbols *symbols = binary_symbols(image_binary(image));
	const struct symbol *function = elf_symbols_find(symbols, image_vaddr);

	if (function)
		elf_symbols_folded_names(symbols, function, names);
}

const char *image_missing_split_unit(struct image *image)
{
	const struct line_index *lines = image_binary(image)->lines;

	return lines ? line_index_missing_split_unit(lines) : NULL;
}
