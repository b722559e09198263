/* An image's code and unwind tables, opened once. */
#pragma once

#include "base/hash_map.h"
#include "base/string_table.h"
#include "exidx.h"
#include "symfs/symbols/image_code.h"

#define STUB_SUFFIX "@plt"

enum export_kind {
	EXPORT_ABSENT,
	EXPORT_PLAIN,
	EXPORT_UNKNOWN, /* The loader chooses its code, or the image's exports cannot be read. */
};

struct export
{
	enum export_kind kind;
	uint64_t entry_vaddr;
};

struct code_image {
	struct image *image;
	const struct architecture *architecture; /* NULL where there is no code to read */
	VECTOR(struct code) segments;		 /* the executable ones */
	size_t code_size;
	uint64_t entry_vaddr; /* 0 unless it is a program or a loader */
	struct exidx exidx;
	Dwarf_CFI *eh_frame;
	const struct go_table *go_table;
	bool has_counted_callers;
	struct hash_map caller_counts;
	struct hash_map reaches; /* by entry */
	uint64_t plt_vaddr, plt_size;
	bool has_handlers; /* of exceptions */
	bool has_exports;
	Elf_Scn *unread_exports; /* .dynsym, until it is needed */
	struct string_table export_names;
	VECTOR(struct export) exports; /* by the name's number */
};

struct code_image *code_image_open(struct image *image);
void code_image_destroy(struct code_image *binary);

/* NULL outside the executable segments. */
const struct code *code_image_code_at(const struct code_image *binary, uint64_t image_vaddr);
bool code_image_find_cfi_rule(struct code_image *binary, uint64_t image_vaddr,
			      struct unwind_rule *rule);

bool code_image_is_loader(const struct code_image *binary);
struct export code_image_find_export(struct code_image *binary, const char *name);

/* Counting callers reads all the code, so it is done for small binaries only. */
bool code_image_can_count_callers(const struct code_image *binary);
/* How many instructions outside a function call it or jump to it. */
uint64_t code_image_count_callers(struct code_image *binary, const struct symbol *function);
