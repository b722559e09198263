/*
 * Finding files in a symfs: any directory that mirrors the device's paths. One that perfrig built
 * also has an index. Results are candidates: the caller proves which of them ran.
 */
#pragma once

#include "base/build_id.h"
#include "base/error.h"
#include "base/vector.h"

struct symfs;

MUST_CHECK struct error *symfs_open(const char *directory, struct symfs **symfs);

/*
 * The host path of the regular file at a device's path, or NULL. Links and ".." are followed as if
 * the symfs were the root, so no path leads outside it. Paths live as long as the symfs.
 */
const char *symfs_find_path(struct symfs *symfs, const char *device_path);

/* Appends the files, stripped, full or debug-only, with this build-id or fingerprint. */
void symfs_find_id(struct symfs *symfs, const struct build_id *id, string_list *host_paths);

/* Appends the files with this base name, wherever they lie: debug links, modules, .dwo files. */
void symfs_find_name(struct symfs *symfs, const char *base_name, string_list *host_paths);
void symfs_find_ending(struct symfs *symfs, const char *ending, string_list *host_paths);

/* Where a file that one of these gave was copied from; NULL if it is no copy that perfrig keeps. */
const char *symfs_find_origin(struct symfs *symfs, const char *host_path);

void symfs_destroy(struct symfs *symfs);
DEFINE_AUTO(symfs)
