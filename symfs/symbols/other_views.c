/* Reaches the files of a process that has another view of the file system: a container or chroot.
 */
#include <sys/stat.h>

#include "base/file.h"
#include "candidates.h"
#include "perfdata/wire/mapped_paths.h"

static void add_paths_of(struct image *image, const struct mapper *mapper, string_list *paths)
{
	AUTO_FREE char *file = image_holding_file(image);

	if (image_was_deleted(image))
		vector_push(paths, image_set_say(image->set,
						 "/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64,
						 mapper->pid, mapper->start, mapper->end));
	else
		vector_push(paths, image_set_say(image->set, "/proc/%" PRIu32 "/root%s",
						 mapper->pid, file));
}

void image_other_paths(struct image *image, string_list *device_paths)
{
	const char *outer_path = image_outer_path(image);

	if (outer_path)
		vector_push(device_paths, outer_path);
	/* perfrig's agent tells of another view, and perf does not. */
	if (image->kind != IMAGE_FILE || image->record->path[0] != '/' || !image->last_mapper.pid ||
	    (!outer_path && !image_was_deleted(image) &&
	     image->set->info->producer != PRODUCER_PERF))
		return;
	add_paths_of(image, &image->last_mapper, device_paths);
	if (image->first_mapper.pid != image->last_mapper.pid)
		add_paths_of(image, &image->first_mapper, device_paths);
}

bool image_has_inode_of(const struct image *image, const char *host_path)
{
	struct stat status;

	return image->key.inode && host_made(image->set->info) && stat(host_path, &status) == 0 &&
	       status.st_ino == image->key.inode;
}

void search_other_views(struct search *search)
{
	AUTO_FREE string_list paths = { 0 };

	if (search->binary->code || !host_made(search->set->info))
		return;
	image_other_paths(search->image, &paths);
	vector_for_each (path, &paths) {
		/* The pid may be another process's by now, so something must vouch for the file. */
		if (search->id.size)
			search_try_copy(search, *path);
		else if (!search->set->symfs && !image_has_inode_of(search->image, search->path) &&
			 image_has_inode_of(search->image, *path))
			search_try_original_path(search, *path);
	}
}

const char *jit_map_in_container(struct image_set *set, uint32_t pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%" PRIu32 "/status", pid);
	AUTO_BUFFER status = { 0 };

	if (!host_made(set->info))
		return NULL;
	AUTO(error) *error = file_read(path, 1 << 20, &status);

	return error ? NULL
		     : image_set_say(set, "/proc/%" PRIu32 "/root" JIT_MAP_FORMAT, pid,
				     status_inner_pid(buffer_string(&status)) ?: pid);
}
