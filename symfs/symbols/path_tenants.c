/* Follows which files had each path in a recording by perf. */
#include "private.h"

static bool is_same_file(const struct path_tenant *tenant, const struct mmap_event *mmap)
{
	/* What perf reads from /proc has no generation. */
	return tenant && (!tenant->inode_generation || !mmap->inode_generation ||
			  tenant->inode_generation == mmap->inode_generation);
}

const struct path_tenant *path_tenant_of(struct image_set *set, const struct mmap_event *mmap)
{
	if (set->info->producer != PRODUCER_PERF || mmap->build_id.size || !mmap->file.inode)
		return NULL;
	struct path_record *record = image_set_record(set, mmap->path);
	/* An overlay shows one file on two devices, so the inode alone decides. */
	struct hash_entry *entry = hash_map_get(&set->tenants, record->number, mmap->file.inode);
	struct path_tenant *tenant = entry->pointer;

	if (is_same_file(tenant, mmap)) {
		tenant->inode_generation = tenant->inode_generation ?: mmap->inode_generation;
		return tenant;
	}
	if (tenant)
		tenant->lost_inode = true;
	tenant = entry->pointer = arena_alloc(&set->storage, sizeof(*tenant));
	tenant->inode_generation = mmap->inode_generation;
	entry = hash_map_get(&set->last_tenants, record->number,
			     hash_pair(mmap->file.major, mmap->file.minor));
	/* Containers of one image have a device each, and their copies count as one file. */
	if (entry->pointer || record->listed_builds > 1)
		tenant->variant = record->tenant_count;
	if (entry->pointer)
		((struct path_tenant *)entry->pointer)->was_replaced = true;
	entry->pointer = tenant;
	set->fact_count += record->tenant_count++ > 0;
	return tenant;
}

enum tenancy image_tenancy(const struct image *image)
{
	const struct path_record *record = image->record;

	if (!image->tenant || (record->tenant_count == 1 && record->listed_builds <= 1))
		return TENANCY_SOLE;
	return image->tenant->was_replaced || record->listed_builds > 1 ? TENANCY_UNKNOWN
									: TENANCY_LIKELY;
}
