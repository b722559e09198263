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
