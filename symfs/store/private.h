/* What the parts of the store share. */
#pragma once

#include <sys/stat.h>

#include "index.h"
#include "symfs/store/store.h"

/* When two builds claim one path in the same run, the greater rank has it, or else the first. */
enum claim_rank {
	RANK_NONE,
	RANK_UNDERLAY,
	RANK_TREE,
	RANK_OVERLAY,
	RANK_NAMED,
	RANK_RECORDED,
};

struct symfs_store {
	char *directory; /* absolute */
	int root_fd, files_fd;
	struct symfs_index index;
	struct buffer committed; /* the index as it is on disk */
	struct symfs_changes changes;

	/* The directory of the last mirror, since the next one is most often beside it. */
	struct buffer parent_path;
	int parent_fd;
};

/* Opens the directory and waits for its lock. */
MUST_CHECK struct error *symfs_lock(const char *directory, int *fd);

/* Kept files: keep.c */

NEVER_NULL char *store_kept_path(const struct symfs_store *store, uint32_t file);
/* Copies a file in, unless it is there already. `file` is 0 if it is of no use. */
MUST_CHECK struct error *store_keep(struct symfs_store *store, int fd, const struct stat *status,
				    const char *origin, bool whatever_it_is, uint32_t *kept);
/* Brings a source's row up to date. One that cannot be read is absent. `known` may be NULL. */
MUST_CHECK struct error *store_check_source(struct symfs_store *store, uint32_t row,
					    const struct stat *known);
void store_drop(struct symfs_store *store, uint32_t row);
/* Drops the rows whose file is gone or cut, and removes the files that have no row. */
MUST_CHECK struct error *store_reconcile(struct symfs_store *store);
/* Makes rows for the files that are there, after the index was lost. */
MUST_CHECK struct error *store_adopt(struct symfs_store *store);
MUST_CHECK struct error *store_copy(const struct symfs_store *store, int from, int to);

/* The device's paths: mirror.c */

/* Returns false for a path that cannot lie in a symfs. */
bool store_claim(struct symfs_store *store, const char *device_path, struct mirror claim);
/* Claims the path where perf and gdb look for the debug file of this build. */
void store_claim_debug_path(struct symfs_store *store, struct mirror claim);
NEVER_NULL char *debug_path_of(const struct build_id *id);
/* Has mirrors follow their sources, and removes those whose file is gone. */
void store_retire_mirrors(struct symfs_store *store);
MUST_CHECK struct error *store_link_mirrors(struct symfs_store *store);
/* The file that a mirror shows: the richest twin of the one that claimed it. */
uint32_t mirror_shown_file(struct symfs_index *index, const struct mirror *mirror);

/* archive_libraries.c */
MUST_CHECK struct error *store_keep_archive_libraries(struct symfs_store *store, const char *path,
						      const char *origin);
