/* The functions that have samples of their own, and whether their code can be shown. */
#pragma once

#include "report/annotate/subject.h"

/* A function, or one address in no known function, as a row of the report is. */
struct candidate {
	struct image *image;
	const struct symbol *symbol;   /* NULL for no name */
	struct function_extent extent; /* Its size is 0 for a lone address. */
	uint32_t function;
	uint64_t offset; /* of one of its samples */
	struct weight weight;
};

struct candidates {
	VECTOR(struct candidate) all; /* heaviest first */
	VECTOR(uint32_t) frames;      /* where their samples are, each once */
	struct weight whole;
};

struct candidates candidates_gather(const struct annotate_scope *scope, uint32_t source);
void candidates_release(struct candidates *candidates);
#define AUTO_CANDIDATES CLEANUP(candidates_release) struct candidates

/* A recording can meet one file twice, such as before and after it is deployed again. */
bool images_are_one_build(const struct image *a, const struct image *b);

/* Fails, with the reason and the remedy, if the host lacks the candidate's code. */
MUST_CHECK struct error *candidate_check(const struct candidate *candidate);
