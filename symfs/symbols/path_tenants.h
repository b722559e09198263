/*
 * perf lists build-ids by path alone, as it finds the files when the recording ends. A path may
 * have held several files by then, which only their inodes tell apart.
 */
#pragma once

#include "perfdata/event.h"

/* How far the id that perf lists for a path speaks for one image. */
enum tenancy {
	TENANCY_SOLE,
	TENANCY_LIKELY,	 /* The path had several files, and nothing says that this is not the listed
			    one. */
	TENANCY_UNKNOWN, /* Another file took the path later, or several builds are listed. */
};

/* One of the files that had a path. */
struct path_tenant {
	uint64_t inode_generation;
	uint32_t variant; /* Tenants with the same one share their images. */
	bool was_replaced, lost_inode;
};

struct image;
struct image_set;

/* NULL where the mapping has an id of its own or no inode, or is not perf's. */
const struct path_tenant *path_tenant_of(struct image_set *set, const struct mmap_event *mmap);
enum tenancy image_tenancy(const struct image *image);
