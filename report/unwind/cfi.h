/* Compiles DWARF call frame information, which libdw finds and interprets. */
#pragma once

#include <elfutils/libdw.h>

#include "rule.h"

/* `cfi` may be NULL. The rule holds for this address alone: libdw's ranges can be too wide. */
bool cfi_find_rule(Dwarf_CFI *cfi, const struct architecture *architecture, uint64_t image_vaddr,
		   struct unwind_rule *rule);
