/* The name under which programs ask the loader for a library. */
#pragma once

#include "symfs/elf/elf_file.h"

/* NULL where there is none. It lives as long as the file. */
const char *elf_file_soname(const struct elf_file *file);
