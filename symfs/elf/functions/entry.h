/* Judges from a few instructions whether a function can start at an address. */
#pragma once

#include "arch/descriptor.h"

enum entry_verdict {
	ENTRY_UNJUDGED,
	ENTRY_IMPOSSIBLE, /* The code uses a frame that it did not build, or it is no code. */
	ENTRY_POSSIBLE,	  /* Nothing speaks against it. */
	ENTRY_OF_LEAF,	  /* It returns, or jumps to another function, with no frame. */
	ENTRY_OF_FRAME,	  /* It builds a frame. */
};

enum entry_verdict entry_judge(const struct code *code, uint64_t image_vaddr);

/*
 * Whether an instruction is conditional, by itself or through a Thumb IT before it. `left_in_it`
 * starts at 0, and carries the state from one instruction to the next.
 */
static inline bool step_is_conditional(const struct instruction *instruction,
				       unsigned int *left_in_it)
{
	bool is_in_it = *left_in_it > 0;

	if (instruction->if_then)
		*left_in_it = 4 - __builtin_ctz(instruction->if_then);
	else
		*left_in_it -= is_in_it;
	return is_in_it || instruction->condition != CONDITION_ALWAYS ||
	       instruction->flow == FLOW_BRANCH;
}
