/*
 * A program may copy its code to anonymous memory at the same addresses, to run it from huge pages.
 * Such memory is still the file's.
 */
#pragma once

#include "report/space/address_space.h"

/*
 * Before an anonymous mapping is applied, finds whether it is such a copy, and gives the mapping of
 * the file to apply after it. `program` is the process's own executable, or NULL. `was_running`
 * says that the mapping is from before the recording.
 */
bool moved_text_find(const struct address_space *space, const struct mapping *anonymous,
		     const struct image *program, bool was_running, struct mapping *moved);
