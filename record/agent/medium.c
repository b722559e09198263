/* Looks through a file system, and through an overlay, to what holds it. */
#include "medium.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include "base/text.h"
#include "proc.h"

/* Old headers lack some of these. */
#define FS_TMPFS UINT32_C(0x01021994)
#define FS_RAMFS UINT32_C(0x858458f6)
#define FS_OVERLAY UINT32_C(0x794c7630)
#define FS_FAT UINT32_C(0x4d44)
#define FS_EXFAT UINT32_C(0x2011bab0)

static bool is_on_ram_disk(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return false;
	AUTO_FREE char *link =
		xasprintf("/sys/dev/block/%u:%u", major(status.st_dev), minor(status.st_dev));
	AUTO_FREE char *device = realpath(link, NULL);

	return device &&
	       (strstr(device, "/virtual/block/ram") || strstr(device, "/virtual/block/zram"));
}

static enum store_medium medium_of_plain(const char *path, const struct statfs *status)
{
	uint32_t type = status->f_type;

	return type == FS_TMPFS || type == FS_RAMFS || is_on_ram_disk(path) ? MEDIUM_RAM
									    : MEDIUM_DISK;
}

/* Asking a network file system for its size can hang. */
static bool is_local(const char *source, const char *type)
{
	return text_starts_with(source, "/dev/") || strcmp(type, "tmpfs") == 0 ||
	       strcmp(type, "ubifs") == 0 || strcmp(type, "jffs2") == 0;
}

/*
 * An overlay reports the size of its upper layer, which finds that layer among the mounts. Its path
 * in the overlay's options does not, once init has changed the root.
 */
static enum store_medium medium_under_overlay(const struct statfs *overlay)
{
	AUTO_LINE_READER mounts = { 0 };
	struct statfs status;

	if (!line_reader_open(&mounts, "/proc/mounts"))
		return MEDIUM_UNKNOWN;
	for (char *rest; (rest = line_reader_next(&mounts));) {
		const char *source = strsep(&rest, " "), *directory = strsep(&rest, " ");
		const char *type = strsep(&rest, " ");

		if (type && is_local(source, type) && statfs(directory, &status) == 0 &&
		    (uint32_t)status.f_type != FS_OVERLAY && status.f_blocks == overlay->f_blocks &&
		    status.f_files == overlay->f_files)
			return medium_of_plain(directory, &status);
	}
	return MEDIUM_UNKNOWN;
}

enum store_medium medium_of(const char *path)
{
	struct statfs status;

	if (statfs(path, &status) != 0)
		return MEDIUM_UNKNOWN;
	return (uint32_t)status.f_type == FS_OVERLAY ? medium_under_overlay(&status)
						     : medium_of_plain(path, &status);
}

bool medium_has_owners(const char *path)
{
	struct statfs status;

	return statfs(path, &status) != 0 ||
	       ((uint32_t)status.f_type != FS_FAT && (uint32_t)status.f_type != FS_EXFAT);
}
