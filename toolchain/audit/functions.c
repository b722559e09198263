/* Chooses the functions that an audit judges, and leaves out those that the linker added. */
#include "functions.h"

#include "base/text.h"
#include "symfs/elf/elf_symbols.h"

#define MAX_STARTUP_CODE_SIZE 384
#define TYPICAL_FUNCTION_SIZE 128

/* What the linker adds to every program was built with the toolchain's flags, not the user's. */
static bool is_runtime_support(const char *name)
{
	static const char *const prefixes[] = {
		"__aeabi_",	    "__aarch64_",   "__gnu_",	    "__x86.",
		"__libc_csu_",	    "__do_global_", "_Unwind_",	    "__div",
		"__udiv",	    "__mod",	    "__umod",	    "__stack_chk_",
		"__pthread_atfork", "__atexit_",    "__on_dlclose", "__emutls_",
		"_dl_relocate_",
	};
	static const char *const names[] = {
		"_start",
		"_start_main",
		"_init",
		"_fini",
		"frame_dummy",
		"call_weak_fn",
		"register_tm_clones",
		"deregister_tm_clones",
		"atexit",
		"init_have_lse_atomics",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (text_starts_with(name, prefixes[i]))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strcmp(name, names[i]) == 0)
			return true;
	return text_ends_with(name, "@plt") || text_ends_with(name, "_veneer");
}

static void find_by_symbols(struct elf_file *file, function_list *functions)
{
	struct elf_symbols symbols = { 0 };

	elf_symbols_read(&symbols, file, file);
	elf_symbols_name_all(&symbols);
	vector_for_each (symbol, &symbols.functions) {
		/* A cold part is jumped to, with its function's frame already set up. */
		if (is_runtime_support(symbol->name) || strstr(symbol->name, ".cold"))
			continue;
		enum code_kind kind = elf_symbols_code_kind(&symbols, symbol->image_vaddr);

		vector_push(functions, (struct function_extent){ symbol->image_vaddr, symbol->size,
								 kind == CODE_THUMB });
	}
	elf_symbols_release(&symbols);
}

/* Stands in for the functions of a stretch that no table describes. Their code is not read. */
static void add_gap(function_list *functions, uint64_t start, uint64_t end)
{
	if (end < start || end - start <= MAX_STARTUP_CODE_SIZE)
		return;
	for (uint64_t offset = 0; offset < end - start; offset += TYPICAL_FUNCTION_SIZE)
		vector_push(functions, (struct function_extent){ .image_vaddr = start + offset });
}

static void find_by_tables(const struct elf_file *file, const struct elf_section *text,
			   function_list *functions)
{
	AUTO_FREE function_list described = { 0 };
	uint64_t done = text->header.sh_addr;

	elf_functions_by_eh_frame(file, text, &described);
	vector_for_each (function, &described) {
		add_gap(functions, done, function->image_vaddr);
		if (function->image_vaddr != file->header.e_entry)
			vector_push(functions, *function);
		done = function->image_vaddr + function->size;
	}
	if (elf_file_section(file, ".eh_frame_hdr"))
		add_gap(functions, done, text->header.sh_addr + elf_section_bytes(file, text).size);
}

void audit_find_functions(struct elf_file *file, function_list *functions)
{
	const struct elf_section *text = elf_file_section(file, ".text");

	if (!file->has_symtab && text) {
		if (file->header.e_machine == EM_ARM)
			elf_functions_by_arm_pushes(file, text, functions);
		else
			find_by_tables(file, text, functions);
	}
	if (!functions->count)
		find_by_symbols(file, functions);
}
