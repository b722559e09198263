/*
 * The half of a unit that -gsplit-dwarf leaves in a .dwo or .dwp file. libdw joins it to its
 * skeleton only if it finds the file itself, at the path that the binary names, so addresses are
 * resolved here.
 */
#pragma once

#include "debug_file.h"
#include "package.h"
#include "symfs/store/lookup.h"

struct split_unit;

/* Where the split units of one binary may be. The caller sets the first two, which may be NULL. */
struct split_sources {
	struct symfs *symfs;
	const char *linked_path; /* the file with the skeletons; its package lies beside it */

	const char *missing_name; /* of the first .dwo file that was wanted and found nowhere */
	bool tried_packages;
	VECTOR(struct package *) packages;
};

/* Call it after the last of their units is destroyed. */
void split_sources_release(struct split_sources *sources);

/* NULL if `skeleton` is a whole unit, or no file has its id. `file` must outlive the result. */
struct split_unit *split_unit_open(Dwarf_Die *skeleton, const struct debug_file *file,
				   struct split_sources *sources);
Dwarf_Die split_unit_root(const struct split_unit *unit);
/* As entry_ranges, for an entry of this unit. */
void split_unit_entry_ranges(const struct split_unit *unit, Dwarf_Die *entry, range_list *ranges);
void split_unit_destroy(struct split_unit *unit);
