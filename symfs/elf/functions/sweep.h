/* Reads a stretch of code from end to end, for the places where a function might start. */
#pragma once

#include "base/vector.h"
#include "entry.h"

enum block_origin {
	BLOCK_AFTER_CALL,     /* The call may be one that never returns. */
	BLOCK_AFTER_JUMP,     /* or after a return: nothing runs on into it */
	BLOCK_AFTER_FUNCTION, /* after one whose size is known */
	BLOCK_OF_FUNCTION,    /* A symbol or a table starts here. */
};

/* Where symbols or tables say that a function starts or ends. */
struct known_bound {
	uint64_t image_vaddr;
	enum block_origin origin;
};

/* Code up to the next block. Padding and data between the two belong to the first. */
struct block {
	uint64_t image_vaddr;
	enum block_origin origin;
	bool is_thumb;
	bool is_called, is_branched_to, is_jumped_to;
	enum jump_source jump_source; /* where its table, if any, lies elsewhere */
	bool dispatches; /* It ends in a computed jump, and takes down no frame first. */
};

struct jump {
	uint64_t from, to;   /* `to` has its Thumb bit */
	bool is_conditional; /* A case of a switch counts as that. */
};

/* The caller fills in the first four members, and zeroes the rest. */
struct sweep {
	const struct code *code;
	uint64_t start, end;
	VECTOR(struct known_bound) known; /* sorted */

	VECTOR(struct block) blocks; /* sorted */
	VECTOR(struct jump) jumps;
};

void sweep_run(struct sweep *sweep);
void sweep_release(struct sweep *sweep);
#define AUTO_SWEEP CLEANUP(sweep_release) struct sweep
