/* Source lines and inlined functions by address. A unit is read when an address first needs it. */
#pragma once

#include <elfutils/libdw.h>

#include "symfs/store/lookup.h"
#include "symfs/symbols/image.h"

struct line_index;

/*
 * The arguments must outlive the index. Split units are looked for by name in the symfs or, where
 * that is NULL, where the compiler left them; then in the packages beside `path`, which is the file
 * that `dwarf` is from, and in the symfs. Only a unit with the skeleton's id is used.
 * The debug sections of a relocatable file must have been relocated.
 */
NEVER_NULL struct line_index *line_index_create(Dwarf *dwarf, const char *path,
						struct symfs *symfs);

/* As image_find_source. The strings live as long as the index. */
size_t line_index_find(struct line_index *index, uint64_t image_vaddr,
		       const struct source_frame **frames);

/* The .dwo file of a unit that an address has needed, and that was found nowhere; or NULL. */
const char *line_index_missing_split_unit(const struct line_index *index);

void line_index_destroy(struct line_index *index);
DEFINE_AUTO(line_index)
