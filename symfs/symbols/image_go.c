/* Finds an image's Go table in the file that has its code. */
#include "symfs/symbols/image_go.h"

#include "private.h"

struct go_table *image_go_table(struct image *image)
{
	return elf_file_go_table(image_binary(image)->code);
}
