/* The table of an image that is a Go program. */
#pragma once

#include "symfs/elf/go_table.h"

/* NULL for any other image. The image owns it. */
struct go_table *image_go_table(struct image *image);
