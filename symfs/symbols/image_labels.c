/* What a disassembly needs of an image: its labels, and whether its code is proven. */
#include "symfs/symbols/image_labels.h"

#include "private.h"

struct elf_labels image_read_labels(struct image *image)
{
	const struct binary *binary = image_binary(image);

	return elf_labels_read(binary->symtab, binary->code);
}

bool image_code_is_proven(struct image *image)
{
	return image_binary(image)->is_proven;
}
