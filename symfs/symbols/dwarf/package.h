/* A .dwp file: the split units of a whole program, each with its slice of the shared sections. */
#pragma once

#include <elfutils/libdw.h>

#include "symfs/elf/elf_file.h"

struct package;

/* These give NULL for anything that is no package. The second takes the file over. */
struct package *package_open(const char *path);
struct package *package_of_file(struct elf_file *file);

/*
 * One unit's slices, as if they were a .dwo file. NULL if no unit has the id. The caller ends it,
 * before the package is destroyed.
 */
Dwarf *package_unit_dwarf(struct package *package, uint64_t unit_id);

void package_destroy(struct package *package);
