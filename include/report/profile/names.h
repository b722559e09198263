/* Names a profile's frames, each once and only when asked. */
#pragma once

#include "report/profile/profile.h"
#include "report/profile/unnamed.h"

struct function {
	struct image *image;
	const char *linked_name;     /* NULL for code with no name */
	const struct symbol *symbol; /* NULL for that too, and for an inlined function */
	uint64_t offset;	     /* where code with no name starts; 0 for a whole library */
	uint8_t grouping;	     /* enum unnamed_grouping: what such code is */
	bool has_inferred_bounds;
	bool is_inlined, is_kernel;
};

/* A function, and a line in it where lines were asked for. */
struct location {
	uint32_t function;
	uint32_t line;	  /* 0 if unknown */
	const char *file; /* NULL if unknown; equal paths share one pointer */
};

/* Location numbers, from the function that holds the code in to the innermost inlined one. */
struct location_list {
	const uint32_t *items;
	size_t count; /* at least 1 */
};

struct names_options {
	bool inline_frames, lines;
	bool keep_mangled;
	enum unnamed_grouping unnamed;
	/* Code in no known function is taken by library, where a row for each address is of no use.
	 */
	bool joins_strays;
};

struct names;

struct names *names_create(const struct profile *profile, const struct names_options *options);

const struct names_options *names_options(const struct names *names);

static inline bool function_is_lone_address(const struct function *function)
{
	return !function->linked_name && function->grouping == UNNAMED_BY_ADDRESS;
}

static inline bool function_is_whole_library(const struct function *function)
{
	return !function->linked_name && function->grouping == UNNAMED_BY_LIBRARY;
}

/* The function that holds a frame's code. This reads no debug information. */
uint32_t names_function_of(struct names *names, uint32_t frame);

/* Without inline frames there is one location: the holding function, with the innermost line. */
struct location_list names_locations_of(struct names *names, uint32_t frame);

/* These pointers hold until the next frame is named. */
const struct function *names_function(const struct names *names, uint32_t function);
const struct location *names_location(const struct names *names, uint32_t location);

/* Demangled, or the label of unnamed code. It lives as long as the names. */
const char *names_display(struct names *names, uint32_t function);

void names_destroy(struct names *names);
DEFINE_AUTO(names)
