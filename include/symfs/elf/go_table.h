/*
 * The table that Go's runtime reads for its own tracebacks (.gopclntab). Stripping leaves it in
 * place, and it has every function's name, lines, inlined calls and frame sizes.
 */
#pragma once

#include "symfs/elf/elf_file.h"
#include "symfs/symbols/image.h"

struct go_table;

struct go_function {
	struct symbol symbol;	 /* The name borrows from the file. */
	bool is_top_frame;	 /* Nothing called it. Tables say so from Go 1.17 on. */
	bool sets_stack_pointer; /* to a value that no frame size tells; the same */
	uint64_t record_vaddr;
};

/* NULL unless the file is a Go program with a sound table. The file must outlive the table. */
struct go_table *go_table_open(const struct elf_file *file);
void go_table_destroy(struct go_table *table);
DEFINE_AUTO(go_table)

/* The same, opened once. It ends with the file, which may be NULL. */
struct go_table *elf_file_go_table(struct elf_file *file);

size_t go_table_function_count(const struct go_table *table);
/* Fails on a damaged entry. */
bool go_table_function_at(const struct go_table *table, size_t index, struct go_function *function);
bool go_table_find_function(const struct go_table *table, uint64_t image_vaddr,
			    struct go_function *function);

/* A run of instructions for which a table has one value. */
struct go_run {
	uint64_t start_vaddr, end_vaddr;
	int32_t value;
};

/* How far the stack pointer is below its value at the function's entry. C code has no answer. */
bool go_table_find_frame_size(const struct go_table *table, const struct go_function *function,
			      uint64_t image_vaddr, struct go_run *size);

/* As image_find_source. */
size_t go_table_find_source(struct go_table *table, uint64_t image_vaddr,
			    const struct source_frame **frames);
