/*
 * Building a symfs. It keeps its own copy of each build that it has seen, and links the device's
 * paths to the richest ones. Readers see nothing of a change until it is committed.
 */
#pragma once

#include "base/build_id.h"
#include "base/error.h"

struct symfs_store;

/*
 * Makes the symfs if need be, and locks it against other writers until the store is destroyed.
 * Refuses a directory that holds other things and that perfrig did not make.
 */
MUST_CHECK struct error *symfs_store_open(const char *directory, struct symfs_store **store);

/* The absolute path of the symfs. */
const char *symfs_store_directory(const struct symfs_store *store);

/* Takes what is new in "DIR_OR_FILE" or "DIR_OR_FILE:DEVICE_DIR". */
MUST_CHECK struct error *symfs_store_gather(struct symfs_store *store, const char *source);
/* Takes an ELF file that belongs in `device_dir`, which is NULL if unknown. */
MUST_CHECK struct error *symfs_store_add_program(struct symfs_store *store, const char *host_path,
						 const char *device_dir);
MUST_CHECK struct error *symfs_store_add_vmlinux(struct symfs_store *store, const char *host_path);

/* Looks again at the files of earlier runs that this one has not come across. */
MUST_CHECK struct error *symfs_store_refresh(struct symfs_store *store);

/* Copies a file from the device to the host. */
struct symfs_puller {
	struct error *(*pull)(void *context, const char *device_path, const char *host_path);
	void *context;
};

/* A file that a recording refers to. */
struct symfs_need {
	const char *device_path;
	struct build_id id; /* its size is 0 if the recording has none */
};

/* Where perf looks for the kernel. */
#define SYMFS_VMLINUX_PATH "/vmlinux"

/* Puts the richest copy with that id at the recorded path. Returns whether there is one. */
bool symfs_store_place(struct symfs_store *store, const struct symfs_need *need);

/* Whether the file at a path came from the device, with nothing to show that it is still there. */
bool symfs_store_may_be_stale(struct symfs_store *store, const char *device_path);

/*
 * Pulls a file, with its debug file if the device has one, and places it. Fails if it is not the
 * build that was recorded.
 */
MUST_CHECK struct error *symfs_store_pull(struct symfs_store *store, const struct symfs_need *need,
					  const struct symfs_puller *puller);

/* Pulls a build's debug file from the device's /usr/lib/debug, if it is there and not here. */
void symfs_store_pull_debug(struct symfs_store *store, struct build_id id,
			    const struct symfs_puller *puller);

/* Drops the files that are neither in a source as it is now, nor serve one of these needs. */
void symfs_store_prune(struct symfs_store *store, const struct symfs_need *needs, size_t count);

MUST_CHECK struct error *symfs_store_commit(struct symfs_store *store);

struct symfs_changes {
	uint64_t files, bytes; /* in all */
	uint64_t added_files, dropped_files, dropped_bytes;
};

struct symfs_changes symfs_store_changes(const struct symfs_store *store);

void symfs_store_destroy(struct symfs_store *store);
DEFINE_AUTO(symfs_store)

/* Fails unless perfrig made this directory. If there is none, the error's errnum is ENOENT. */
MUST_CHECK struct error *symfs_check_ours(const char *directory);

/* Removes a symfs that perfrig made, following no links. */
MUST_CHECK struct error *symfs_remove(const char *directory);

struct symfs_entry {
	const char *origin;	 /* where it was copied from */
	const char *device_path; /* one path where it is mirrored, or NULL */
	struct build_id id;
	uint64_t size;
	bool has_code, has_symbols, has_lines;
	bool is_current; /* A source still had it at the last refresh. */
};

/* Shows each file of a symfs that perfrig made. The entry holds during the call. */
MUST_CHECK struct error *symfs_list(const char *directory,
				    void (*visit)(void *context, const struct symfs_entry *entry),
				    void *context);
