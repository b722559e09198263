/* A selection, regrouped as the Firefox Profiler wants it: shared stacks, and a track a thread. */
#pragma once

#include "report/query/filter.h"

enum firefox_category {
	CATEGORY_OTHER,
	CATEGORY_USER,
	CATEGORY_KERNEL,
	CATEGORY_JIT,
	CATEGORY_GUESSED,
	CATEGORY_MARKER,
};

struct firefox_function {
	uint32_t name, library;
};

struct firefox_frame {
	uint32_t function, inline_depth;
	enum firefox_category category;
};

struct firefox_stack {
	uint32_t frame, rows_to_parent; /* 0 for a root */
};

struct firefox_sample {
	uint64_t time_ns, cpu_ns, period;
	uint32_t stack;
};

struct firefox_marker {
	const struct marker *marker;
	uint32_t name;
};

struct firefox_track {
	struct thread thread;
	uint64_t start_ns, end_ns;
	VECTOR(struct firefox_sample) samples; /* by time */
	VECTOR(struct firefox_marker) markers;
};

struct firefox_library {
	const struct image *image;
	uint32_t name;
};

/* The viewer shows a counter under a process, and only if that has a track. */
struct firefox_counter {
	const struct gauge *gauge;
	uint32_t track;
};

struct firefox_tables {
	struct string_table strings;
	VECTOR(struct firefox_library) libraries;
	VECTOR(struct firefox_function) functions;
	VECTOR(struct firefox_frame) frames;
	VECTOR(struct firefox_stack) stacks;
	VECTOR(struct firefox_track) tracks;
	VECTOR(struct firefox_counter) counters;
};

struct firefox_tables firefox_tables_build(const struct profile *profile, struct names *names,
					   const struct selection *selection,
					   const struct filter *filter);
void firefox_tables_release(struct firefox_tables *tables);
