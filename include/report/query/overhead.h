/* The overhead table of one event: its samples, added up by the sort keys. */
#pragma once

#include "base/buffer.h"
#include "report/query/call_tree.h"
#include "report/query/sort_order.h"

struct overhead_query {
	const struct filter *filter;
	struct sort_order order;
	bool children;	      /* Count a sample for its callers too, once each. */
	bool keep_tree;	      /* for call graphs */
	double percent_limit; /* Rows below it are left out. */
};

/* Of a row's members, only those that the sort keys ask for mean anything. */
struct overhead_row {
	struct weight self, total;
	uint32_t thread, cpu, location, field_set;
	/* Where the tree is kept, the row's nodes: the outermost ones with children, else leaves.
	 */
	VECTOR(uint32_t) nodes;
};

struct overhead {
	const struct profile *profile;
	struct names *names;
	const struct overhead_query *query;
	uint32_t source;
	struct weight whole;
	VECTOR(struct overhead_row) rows; /* heaviest first */
	struct call_tree tree;
	struct string_table field_values; /* by the rows' `field_set` */
};

/* A label in the tree is this one, or a location and whether its frame was guessed. */
#define OVERHEAD_CUT_LABEL (NO_LABEL - 1)

static inline uint32_t overhead_label(uint32_t location, bool is_guessed)
{
	return location << 1 | is_guessed;
}

static inline uint32_t overhead_label_location(uint32_t label)
{
	return label >> 1;
}

static inline bool overhead_label_is_guessed(uint32_t label)
{
	return label & 1;
}

/* The arguments must outlive the result. Keys that are fields need payloads, and one source. */
struct overhead overhead_compute(const struct profile *profile, struct names *names,
				 const struct overhead_query *query, uint32_t source);

/* A row's value for one key, as every format spells it. It may point into `scratch`. */
const char *overhead_cell(const struct overhead *overhead, const struct overhead_row *row,
			  enum sort_key key, struct buffer *scratch);

/* For a pass over the sorted rows, whose names lie all over memory: fetches those soon needed. */
void overhead_prefetch_after(const struct overhead *overhead, size_t row);

void overhead_release(struct overhead *overhead);
#define AUTO_OVERHEAD CLEANUP(overhead_release) struct overhead
