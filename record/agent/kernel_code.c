/* Hands each kernel address to the part that can name it. */
#include "kernel_code.h"

#include "bpf_programs.h"
#include "kernel_symbols.h"
#include "late_modules.h"

struct kernel_code {
	bool times_are_monotonic;
	struct kernel_symbols *symbols;
	struct late_modules modules;
	struct bpf_programs programs;
};

struct kernel_code *kernel_code_create(struct kernel_maps *maps, bool times_are_monotonic)
{
	struct kernel_code code = { times_are_monotonic, kernel_symbols_create(maps),
				    .modules.maps = maps };

	return xmemdup(&code, sizeof(code));
}

void kernel_code_look(struct kernel_code *code, struct records *records)
{
	if (!code->modules.maps->has_addresses || !code->times_are_monotonic)
		return;
	late_modules_look(&code->modules, records);
	bpf_programs_look(&code->programs, records);
}

void kernel_code_hit(struct kernel_code *code, uint64_t runtime_addr)
{
	if (!late_modules_hit(&code->modules, runtime_addr))
		kernel_symbols_hit(code->symbols, runtime_addr);
}

void kernel_code_end_hits(struct kernel_code *code)
{
	kernel_symbols_end_hits(code->symbols);
}

bool kernel_code_work(struct kernel_code *code, struct note_writer *notes, uint64_t deadline_ns)
{
	/* A module may be unloaded again soon, so it goes first. */
	return late_modules_work(&code->modules, notes, deadline_ns) ||
	       kernel_symbols_work(code->symbols, notes, deadline_ns);
}

void kernel_code_destroy(struct kernel_code *code)
{
	if (!code)
		return;
	kernel_symbols_destroy(code->symbols);
	late_modules_release(&code->modules);
	bpf_programs_release(&code->programs);
	free(code);
}
