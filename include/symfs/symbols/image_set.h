/* The images of one recording, and all that the recording says about them. */
#pragma once

#include "perfdata/read/recording.h"
#include "symfs/symbols/image.h"

/* Where to look for files. Each may be NULL. The strings must outlive the set. */
struct image_sources {
	const char *symfs, *vmlinux, *kallsyms, *proguard_mapping;
	/* For a live view: is told of each file that the host lacks. The id may be empty. */
	void (*want)(void *context, const char *device_path, const struct build_id *id);
	void *want_context;
};

struct image_set;

/* Fails if a source that was named cannot be read. `info` must outlive the set. */
MUST_CHECK struct error *image_set_create(const struct image_sources *sources,
					  const struct recording_info *info,
					  struct image_set **images);

/* Takes EVENT_IDENTITY, _SYMBOLS and _CONTENTS, at any time. */
void image_set_learn(struct image_set *images, const struct event *event);

struct image_placement {
	struct image *image;
	uint64_t start_offset; /* the image's offset at the mapping's first address */
};

/* The image behind an EVENT_MMAP or EVENT_KSYMBOL. This is cheap: it opens no ELF. */
struct image_placement image_set_place(struct image_set *images, const struct event *event);

/* A place for a frame in the kernel that has a name and no address. */
struct image_placement image_set_place_label(struct image_set *images, const char *image_name,
					     const char *name);

/* Whether that made the image, which then has no code and no file. */
bool image_holds_labels(const struct image *image);

/* After a fork or an exec, the pid's earlier JIT files are another process's. */
void image_set_begin_process(struct image_set *images, uint32_t pid, uint64_t time_ns);
/* The image that a mapping has in a forked child, which may generate other code there. */
struct image *image_set_inherit(struct image_set *images, struct image *image, uint32_t child_pid);

/*
 * simpleperf records a JIT's names, but not always the memory that they lie in. Gives function
 * `number` of the process, and the image for it; NULL after the last.
 */
const struct symbol *image_set_unmapped_code(struct image_set *images, uint32_t pid, size_t number,
					     struct image **image);

/* "[unknown]" */
struct image *image_set_unknown(struct image_set *images);

size_t image_set_count(const struct image_set *images);
struct image *image_set_at(const struct image_set *images, size_t index);

void image_set_destroy(struct image_set *images);
DEFINE_AUTO(image_set)
