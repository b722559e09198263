/* Where the functions of a stripped file lie. */
#pragma once

#include "symfs/elf/elf_symbols.h"

struct elf_functions;

/* This reads no code. The file and its symbols, which may be none, must outlive the result. */
struct elf_functions *elf_functions_open(const struct elf_file *file,
					 const struct elf_symbols *symbols);

/*
 * Finds the function that holds an address. Where no table describes it, a few kilobytes of the
 * code around it are read. The answer never depends on what was asked before.
 */
bool elf_functions_find(struct elf_functions *functions, uint64_t image_vaddr,
			struct function_extent *function);

/* Sorted by address. */
typedef VECTOR(struct function_extent) function_list;

void elf_functions_destroy(struct elf_functions *functions);
DEFINE_AUTO(elf_functions)
