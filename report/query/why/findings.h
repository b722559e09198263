/* Gathers a story's parts into the findings that are put into words. */
#pragma once

#include "sites.h"

struct finding_part {
	struct why_part part;
	uint32_t finding;
	uint32_t site_paths[2]; /* of its first and its last thread */
	uint32_t order;		/* settles ties */
};

struct finding_input {
	VECTOR(struct finding_part) parts; /* the largest excess first */
	VECTOR(uint64_t) ordinary_ns;	   /* by finding */
	struct hash_map slow_shares;	   /* nanoseconds, by finding and slow interval */
};

/* How much more time the slow intervals have than as many ordinary ones. */
int64_t story_excess(const struct why_story *story, uint64_t slow_ns, uint64_t ordinary_ns);

/* It changes the order of the input's parts. */
void story_find(struct why_story *story, struct finding_input *input,
		const struct site_table *sites, struct arena *storage);
