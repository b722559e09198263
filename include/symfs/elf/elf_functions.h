/* Where the functions of a stripped file lie. */
#pragma once

#include "symfs/elf/elf_file.h"

struct function_extent {
	uint64_t image_vaddr, size;
	bool is_thumb;
};

/* Sorted by address. */
typedef VECTOR(struct function_extent) function_list;

/* These add the functions that they find in one section of code. */
void elf_functions_by_eh_frame(const struct elf_file *file, const struct elf_section *text,
			       function_list *functions);
void elf_functions_by_arm_pushes(const struct elf_file *file, const struct elf_section *text,
				 function_list *functions);
