/* Decides which blocks of a sweep start functions. */
#pragma once

#include "sweep.h"

/* It holds until the next one. */
struct boundary {
	uint64_t image_vaddr;
	bool starts_function; /* Otherwise it is not known what the code belongs to. */
	bool is_thumb;
};

typedef VECTOR(struct boundary) boundary_list;

/* Adds those from `start` up to `end`, in order. The sweep should reach further on both sides. */
void boundaries_find(const struct sweep *sweep, uint64_t start, uint64_t end,
		     boundary_list *boundaries);
