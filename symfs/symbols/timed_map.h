/* The lines of a perf-PID.map that perfrig's agent carried, each with when it was written. */
#pragma once

#include "base/hash_map.h"
#include "perfdata/event.h"
#include "range_table.h"

struct timed_line {
	uint64_t after_ns;	   /* Its range's time is that by which it was written. */
	uint64_t unseen_until_ns;  /* Samples up to here were read before it. */
	const struct symbol *load; /* with the addresses that jit_load_add gave it */
};

/* All zeros is an empty map. */
struct timed_map {
	struct range_table table;
	VECTOR(struct timed_line) lines; /* by their ranges' numbers */
	struct hash_map loads;		 /* by address, size and name: a snapshot repeats lines */
	bool has_reuse;			 /* Lines with different names overlap. */
	uint64_t reuse_unseen_until_ns;
};

struct image_set;

/* Cuts up the text, which holds whole lines. */
void timed_map_add(struct image_set *set, struct timed_map *map, char *text,
		   struct writing_times written);
void timed_map_release(struct timed_map *map);
