/* The names in BTF, the type information with which a BPF program is loaded. */
#pragma once

#include "base/common.h"

/* Borrows from `btf`, which is in this machine's byte order. NULL if the type is not found. */
const char *btf_type_name(struct bytes btf, uint32_t type_id);
