/*
 * All the code that can run in the frame which one call makes: the called function, and those that
 * it jumps to in place of a last call. Calls that it makes are stepped over.
 */
#pragma once

#include "base/vector.h"
#include "rule.h"

struct code_image;

struct code_range {
	uint64_t start, end;
};

struct reach {
	struct code_image *binary;
	uint64_t entry_vaddr; /* with its Thumb bit */
	bool is_explored;     /* The rest is empty until then. */
	bool is_open;	      /* A computed jump, or more code than is read, may lead anywhere. */
	VECTOR(struct code_range) ranges;    /* sorted, and apart */
	VECTOR(const struct symbol *) stubs; /* the PLT stubs by which it leaves its image */
	VECTOR(uint64_t) calls;		     /* their targets, with 0 for a computed one */
};

/* One for each entry. It lives as long as the image, and costs nothing until it is explored. */
struct reach *reach_from(struct code_image *binary, uint64_t entry_vaddr);
void reach_explore(struct reach *reach);
/* Whether an explored reach has any of the code from `start` up to `end`. */
bool reach_overlaps(const struct reach *reach, uint64_t start, uint64_t end);
void reach_destroy(struct reach *reach);
