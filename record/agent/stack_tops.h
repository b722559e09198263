/* Finds how deep a sampled stack is, from the mappings of its process. */
#pragma once

#include "base/hash_map.h"

#define STACK_DEPTH_UNKNOWN 0

/* All zeros is an empty one. */
struct stack_tops {
	struct hash_map processes; /* by pid */
	uint64_t paid_until_ns;	   /* when the time that looks have taken is earned back */
};

/*
 * The bytes from a stack pointer to the outermost frame, or a little more. A stack that the program
 * carved out of its heap seems to reach the heap's end.
 */
uint64_t stack_tops_find_depth(struct stack_tops *tops, uint32_t pid, uint64_t stack_pointer);
void stack_tops_release(struct stack_tops *tops);
