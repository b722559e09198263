/* ARM's exception tables (EHABI). They describe a function's body, not its prologue or epilogue. */
#pragma once

#include "rule.h"

struct exidx {
	struct code index; /* .ARM.exidx */
	/* The bytes at an address, for entries that lie in .ARM.extab. */
	struct bytes (*bytes_at)(void *context, uint64_t image_vaddr);
	void *context;
};

/* Where the entry that covers an address begins. An entry has no end but the next one. */
uint64_t exidx_entry_start(const struct exidx *exidx, uint64_t image_vaddr);
bool exidx_find_rule(const struct exidx *exidx, uint64_t image_vaddr, struct unwind_rule *rule);
