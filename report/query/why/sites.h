/* Reads the stacks of a schedule's places: their functions, and what they say in a few words. */
#pragma once

#include "../summary/steps.h"
#include "report/profile/schedule.h"
#include "report/query/why.h"

#define ROOT_PATH 0 /* It has no frames. */

/* A function and its callers. Stacks that read the same have one path. */
struct path {
	uint32_t parent, function, depth;
	const char *own_name; /* NULL unless it is a named function, and not the runtime's */
};

struct place_reading {
	uint32_t path;	    /* the whole stack */
	uint32_t site_path; /* as far down as the site's names */
	struct why_site site;
	bool is_in_interrupt, is_in_timer;
	/* A thread that sends to a local socket delivers the packet itself, in a soft interrupt. */
	bool is_local_delivery;
	bool is_read;
};

struct site_table {
	const struct profile *profile;
	struct step_table steps;
	struct hot_paths unused_paths;
	VECTOR(struct path) paths;
	struct hash_map path_numbers;
	VECTOR(struct place_reading) places;
	VECTOR(uint32_t) frames;
	VECTOR(struct site_frame) stack;
};

/* The sites' names go to `strings`. */
struct site_table *site_table_create(const struct profile *profile, struct names *names,
				     struct string_table *strings);
/* Takes NO_PLACE too. The reading lives as long as the table. */
const struct place_reading *site_table_read(struct site_table *table, uint32_t place);
/* The longest path that both begin with. */
uint32_t site_table_common_path(const struct site_table *table, uint32_t first, uint32_t second);
struct why_stack site_table_stack(const struct site_table *table, uint32_t path,
				  struct arena *storage);
void site_table_destroy(struct site_table *table);
DEFINE_AUTO(site_table)

static inline bool sites_are_equal(const struct why_site *a, const struct why_site *b)
{
	return a->function == b->function && a->call == b->call && a->trap == b->trap;
}
