/* Tries each place where a mapped file may be, and checks that it is the one that was mapped. */
#include "mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "outer_paths.h"
#include "proc.h"

#define OVERLAY_MAGIC 0x794c7630

/* The first two are the file as the process holds it, which survives deletion. */
enum place {
	PLACE_MAP_FILES,
	PLACE_EXE,
	PLACE_PROCESS_ROOT,
	PLACE_OWN_ROOT,
	PLACE_COUNT,
};

static const char *name_of(const struct mmap_record *map)
{
	return map->archive_path ?: map->path;
}

static const char *place_of(struct arena *paths, const struct mmap_record *map, enum place place)
{
	uint32_t pid = map->origin.pid;

	if (place == PLACE_MAP_FILES)
		return arena_printf(paths, "/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64, pid,
				    map->runtime_addr, map->runtime_addr + map->size);
	if (place == PLACE_EXE)
		return arena_printf(paths, "/proc/%" PRIu32 "/exe", pid);
	if (place == PLACE_PROCESS_ROOT)
		return arena_printf(paths, "/proc/%" PRIu32 "/root%s", pid, name_of(map));
	return name_of(map);
}

/* Opening a device can have effects, so only regular files are looked at. */
static bool is_regular(const char *path, struct stat *status)
{
	return stat(path, status) == 0 && S_ISREG(status->st_mode);
}

bool mapped_file_read_identity(const struct mmap_record *map, const char *path,
			       struct elf_identity *identity)
{
	AUTO_MAPPING file = { 0 };
	AUTO(error) *error = file_map(path, &file);
	struct cursor archive = cursor_over(file, false);

	cursor_skip(&archive, map->member_offset);
	return !error &&
	       elf_identity_read(map->archive_path ? cursor_bytes(&archive, map->member_size)
						   : file,
				 identity);
}

/* Times in the future say nothing: many devices' clocks start at 1970. */
static bool is_since_mapping(const struct mmap_record *map, struct timespec time)
{
	uint64_t now_ns = clock_ns(CLOCK_REALTIME);

	return timespec_ns(time) <= now_ns &&
	       now_ns - timespec_ns(time) < monotonic_ns() - map->origin.time_ns;
}

/* What /proc/PID/maps says of this file. The agent maps it to find out. */
static uint64_t inode_when_mapped(const char *path)
{
	AUTO_MAPPING file = { 0 };
	AUTO(error) *error = file_map(path, &file);
	AUTO_LINE_READER maps = { 0 };

	line_reader_open(&maps, "/proc/self/maps");
	for (char *line; file.size && (line = line_reader_next(&maps));) {
		struct mmap_record own = { 0 };

		if (mmap_record_parse(line, &own) && own.runtime_addr == (uintptr_t)file.data)
			return own.file.inode;
	}
	return 0;
}

static bool is_on_overlay(const char *path)
{
	struct statfs system;

	return statfs(path, &system) == 0 && system.f_type == OVERLAY_MAGIC;
}

/*
 * Stacked file systems change the device, and the inode's high bits. On an overlay, stat keeps a
 * lower file's inode for the copy that was written over it, whereas a mapping has the real one.
 */
static bool has_mapped_inode(const char *path, const struct stat *status, uint64_t inode)
{
	return (uint32_t)(is_on_overlay(path) ? inode_when_mapped(path) : status->st_ino) ==
	       (uint32_t)inode;
}

static struct mapped_file found_at(const char *path, const struct stat *status)
{
	uint64_t stamp = hash_pair(timespec_ns(status->st_mtim), status->st_size);

	return (struct mapped_file){ path, hash_pair(stamp, status->st_ino) | 1, false };
}

/* An overlay's layers have the real inodes, and a lower one still has a file that was replaced. */
static bool find_in_layers(const struct mmap_record *map, bool has_time, struct arena *paths,
			   struct mapped_file *file)
{
	AUTO_FREE string_list outer = { 0 };
	struct stat status;

	outer_paths_list(map->origin.pid, name_of(map), paths, &outer);
	vector_for_each (path, &outer) {
		if (is_regular(*path, &status) &&
		    has_mapped_inode(*path, &status, map->file.inode) &&
		    !(has_time && is_since_mapping(map, status.st_ctim)) &&
		    access(*path, R_OK) == 0) {
			*file = found_at(*path, &status);
			return true;
		}
	}
	return false;
}

struct mapped_file mapped_file_find(const struct mmap_record *map, bool has_time,
				    struct arena *paths)
{
	struct mapped_file file = { 0 };
	uint64_t inode = map->file.inode;
	struct stat status;

	for (enum place place = inode ? 0 : PLACE_PROCESS_ROOT; place < PLACE_COUNT; place++) {
		const char *path = place_of(paths, map, place);
		bool is_by_name = place >= PLACE_PROCESS_ROOT;

		if (!is_regular(path, &status) || access(path, R_OK) != 0)
			continue;
		if (!(has_time &&
		      is_since_mapping(map, is_by_name ? status.st_ctim : status.st_mtim)) &&
		    (!inode || has_mapped_inode(path, &status, inode)))
			return found_at(path, &status);
		file.was_replaced |= is_by_name;
	}
	if (file.was_replaced && inode && find_in_layers(map, has_time, paths, &file))
		return file;
	file.was_replaced |= text_ends_with(name_of(map), " (deleted)");
	return file;
}

const char *mapped_file_find_build(const struct mmap_record *map, struct arena *paths,
				   struct elf_identity *identity)
{
	struct stat status;

	for (enum place place = 0; place < PLACE_COUNT; place++) {
		const char *path = place_of(paths, map, place);

		if (is_regular(path, &status) && mapped_file_read_identity(map, path, identity) &&
		    build_id_equal(&identity->build_id, &map->build_id))
			return path;
	}
	return NULL;
}

/* The file itself, or a layer's: that has the size and time that its overlay shows, not the inode.
 */
static bool is_copy_of(const char *path, const struct stat *file)
{
	struct stat status;

	return is_regular(path, &status) &&
	       ((status.st_dev == file->st_dev && status.st_ino == file->st_ino) ||
		(status.st_size == file->st_size &&
		 timespec_ns(status.st_mtim) == timespec_ns(file->st_mtim)));
}

const char *mapped_file_outer_path(const struct mmap_record *map, const char *found_path,
				   struct arena *paths)
{
	const char *through_root = place_of(paths, map, PLACE_PROCESS_ROOT);
	AUTO_FREE string_list outer = { 0 };
	struct stat file;

	if (!is_regular(found_path, &file) || is_copy_of(name_of(map), &file) ||
	    !is_copy_of(through_root, &file))
		return NULL;
	outer_paths_list(map->origin.pid, name_of(map), paths, &outer);
	vector_for_each (path, &outer)
		if (is_copy_of(*path, &file))
			return *path;
	return through_root;
}
