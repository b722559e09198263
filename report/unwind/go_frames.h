/* What Go's table and the ways of its runtime say about a frame. */
#pragma once

#include "report/unwind/frame_addr.h"
#include "rule.h"
#include "symfs/elf/go_table.h"

enum go_role {
	GO_NONE, /* It is no Go code. */
	GO_PLAIN,
	GO_ROOT,     /* A goroutine, a thread, the scheduler or a signal handler starts here. */
	GO_INJECTED, /* A signal handler made it look called, from any instruction. */
	GO_SWITCH,   /* It may have moved to another stack than its caller's. */
	/* It is all that one of the collector's own goroutines does, on the system stack. */
	GO_COLLECTOR,
};

enum go_role go_find_role(const struct go_table *table, struct frame_addr vaddr);

/* For an address that has a role. */
bool go_find_rule(const struct go_table *table, const struct code *code, struct frame_addr vaddr,
		  struct unwind_rule *rule);
/* Whether a Go function that starts at this address makes a record that the kernel can follow. */
bool go_sets_up_record(const struct go_table *table, const struct code *code, uint64_t entry_vaddr);
