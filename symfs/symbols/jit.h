/* Generated code: the processes that make it, and the functions that have held each address. */
#pragma once

#include "jit_files.h"
#include "perfdata/read/recording.h"
#include "timed_map.h"

/* All that names the generated code of one process, from its fork or exec to the next. */
struct jit {
	uint32_t pid, number; /* A runtime's own cache, which no process owns, has the number 0. */
	uint64_t born_ns, ended_ns;
	struct jit *parent; /* whose code it inherited */

	struct path_record *map;
	struct image *dump_image;
	uint64_t dump_mapped_ns; /* 0 if that was before the recording */
	bool tried_map, tried_dump, has_stale_dump;
	const char *map_path, *dump_path; /* the host files that were read, or NULL */
	struct jit_dump dump;
};

struct jit_load {
	struct symbol symbol;
	uint64_t runtime_addr;
};

struct jits {
	VECTOR(struct jit *) all;
	struct hash_map living, births; /* both by pid */
	/* Each piece of code that has a time, whichever process made it. */
	VECTOR(const struct jit_load *) loads;
	uint64_t part_count;   /* of all timed maps, and dumps */
	uint64_t sampled_ns;   /* of the last sample that was read */
	range_pointers ranges; /* scratch */
	string_list names;     /* scratch */
};

/* A process inherits names from no more ancestors than this. */
#define MAX_JIT_ANCESTORS 32

/* jit_processes.c */
struct image *jit_place(struct image_set *set, const char *path, uint32_t pid);
void jit_note_dump(struct image_set *set, const struct event *event, struct image *dump_image);
/* For a container, the path from outside: its pids, and so its dumps' names, are not unique. */
const char *jit_dump_device_path(const struct jit *jit);
void jits_release(struct jits *jits);

/* jit.c */
void jit_load_dump(struct image_set *set, struct jit *jit);
void jit_load(struct image_set *set, struct jit *jit);
bool jit_has_names(const struct jit *jit);
bool jit_shares_clock(const struct recording_info *info, const struct jit_dump *dump);

/* jit_tenants.c */
/* Gives the code addresses of its own, so that one name never hides another. */
const struct symbol *jit_load_add(struct image_set *set, struct symbol symbol);
uint64_t jit_offset_to_vaddr(struct image *image, uint64_t offset);
const struct symbol *jit_find_symbol(struct image *image, uint64_t image_vaddr);
/* As image_other_names. */
void jit_other_names(struct image *image, uint64_t offset, string_list *names);
