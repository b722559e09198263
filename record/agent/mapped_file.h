/* Finds the very file that a process has mapped, in whichever view of the file system it lies. */
#pragma once

#include "base/arena.h"
#include "mmap_writer.h"

struct mapped_file {
	const char *path; /* by which the agent can read it now; NULL if it is nowhere */
	uint64_t stamp;	  /* changes with the contents */
	bool was_replaced;
};

/* For a mapping that names its file by inode. `has_time` says that its time is CLOCK_MONOTONIC. */
struct mapped_file mapped_file_find(const struct mmap_record *map, bool has_time,
				    struct arena *paths);
/* For one that has a build-id: the file's path, or NULL. */
const char *mapped_file_find_build(const struct mmap_record *map, struct arena *paths,
				   struct elf_identity *identity);
bool mapped_file_read_identity(const struct mmap_record *map, const char *path,
			       struct elf_identity *identity);

/* As identity_event.outer_path, for a file that was found at `found_path`. */
const char *mapped_file_outer_path(const struct mmap_record *map, const char *found_path,
				   struct arena *paths);
