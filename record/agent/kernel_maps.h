/* Where the kernel and its modules are, and which builds they are. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "records.h"

struct kernel_module {
	const char *name; /* "[ath9k]" */
	uint64_t text_addr, end_addr;
	uint64_t plt_addr; /* of the stubs through which it makes far calls, or 0 */
	struct build_id build_id;
	bool was_unloaded; /* kallsyms may then list another build under its name */
};

typedef VECTOR(struct kernel_module) module_list;

struct kernel_maps {
	bool has_addresses;
	module_list modules; /* by address; those that were loaded at the start */
	struct arena names;
};

struct kallsyms_line {
	uint64_t address;
	char type;
	const char *name, *module; /* "[ath9k]", or "" */
};

/* Cuts up a line of /proc/kallsyms in place. */
bool kallsyms_line_parse(char *text, struct kallsyms_line *line);
/* Where the kernel's text starts, or 0 if that is hidden. `symbol` may be NULL. */
uint64_t kernel_text_address(const char **symbol);

/* Appends the modules that are loaded now. */
void kernel_modules_read(module_list *modules, struct arena *names);
void kernel_module_put(struct records *records, const struct kernel_module *module,
		       uint64_t time_ns);

/* Records the maps, and warns if the addresses are hidden. */
void kernel_maps_describe(struct kernel_maps *maps, struct records *records);
void kernel_maps_release(struct kernel_maps *maps);
