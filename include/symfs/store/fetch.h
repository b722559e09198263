/* Pulls files into a symfs in the background, one at a time, so that a live view never waits. */
#pragma once

#include "base/child.h"
#include "base/hash_map.h"
#include "base/string_table.h"
#include "symfs/store/store.h"

/* The caller fills in the first three members, and zeroes the rest. */
struct symfs_fetcher {
	const char *directory; /* made if need be */
	struct symfs_puller puller;
	bool may_prompt; /* Otherwise ssh cannot reach the terminal, and fails if it needs to. */

	string_list waiting; /* paths on the device */
	const char *pulling; /* NULL while nothing is */

	struct string_table paths;
	struct hash_map asked; /* by path number and id */
	struct child worker;
	struct buffer said;
};

/* Fits image_sources.want, with a struct symfs_fetcher as its context. A build is tried once. */
void symfs_fetcher_want(void *context, const char *device_path, const struct build_id *id);

/* Starts on one of those that wait. Nothing else may be under way. */
void symfs_fetcher_start(struct symfs_fetcher *fetcher, size_t position);

/* Waits this long at most for the pull to end, and returns whether a file has arrived. */
bool symfs_fetcher_poll(struct symfs_fetcher *fetcher, int timeout_ms);

/* Breaks off the pull that is under way. */
void symfs_fetcher_release(struct symfs_fetcher *fetcher);
