/* The functions by which a binary is judged: those that its own compiler flags shaped. */
#pragma once

#include "symfs/elf/elf_functions.h"

/* Takes them from the symbols; in a stripped file, from the unwind tables or the code. */
void audit_find_functions(struct elf_file *file, function_list *functions);
