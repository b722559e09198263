/* The copies in SYMFS_FILES. One counts only once the index names it, so none is seen half made. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "private.h"
#include "probe.h"

/* File times come from a coarse clock: a write this soon after another may not change them. */
#define TIME_GRAIN_NS (20 * NS_PER_MS)
#define MAX_DUPLICATE_TRIES 16
#define SMALL_FILE_SIZE (64 * 1024)

char *store_kept_path(const struct symfs_store *store, uint32_t file)
{
	return xasprintf("%s/" SYMFS_FILES "/%s", store->directory,
			 kept_file_name(symfs_index_file(&store->index, file)).text);
}

static struct error *write_error(const struct symfs_store *store)
{
	return error_system(errno, "cannot write in the symfs %s", store->directory);
}

struct error *store_copy(const struct symfs_store *store, int from, int to)
{
	off_t offset = 0;
	ssize_t sent;

	if (ioctl(to, FICLONE, from) == 0)
		return NULL;
	while ((sent = sendfile(to, from, &offset, 1 << 30)) != 0) {
		if (sent < 0 && errno != EINTR)
			return write_error(store);
	}
	return NULL;
}

static struct file_stamp stamp_of(const struct stat *status)
{
	return (struct file_stamp){ status->st_size, status->st_ino, timespec_ns(status->st_mtim),
				    timespec_ns(status->st_ctim) };
}

static bool has_stamp(const struct stat *status, const struct file_stamp *stamp)
{
	struct file_stamp now = stamp_of(status);

	return memcmp(&now, stamp, sizeof(now)) == 0;
}

static bool has_bytes(const struct symfs_store *store, uint32_t row, struct bytes bytes)
{
	const struct kept_file *file = symfs_index_file(&store->index, row);

	if (!file->serial || file->size != bytes.size)
		return false;
	AUTO_FREE char *path = store_kept_path(store, row);
	AUTO_MAPPING kept = { 0 };
	AUTO(error) *error = file_map(path, &kept);

	return !error && kept.size == bytes.size &&
	       (!kept.size || memcmp(kept.data, bytes.data, kept.size) == 0);
}

/* Looks for these bytes among the latest few of a chain of twins or namesakes. */
static uint32_t find_duplicate(const struct symfs_store *store, uint32_t row, bool by_name,
			       struct bytes bytes)
{
	for (int tries = 0; row && tries < MAX_DUPLICATE_TRIES; tries++) {
		const struct kept_file *file = symfs_index_file(&store->index, row);

		if (has_bytes(store, row, bytes))
			return row;
		row = by_name ? file->next_namesake : file->next_twin;
	}
	return 0;
}

/* A file on its way in. A small one is quicker to hold in memory than to clone and map. */
struct arrival {
	struct kept_file file;
	struct kept_name name;
	mode_t mode;
	struct bytes bytes;
	bool is_on_disk;
};

/* Writes the arrival's bytes, or copies from `source` if that is not -1. */
static struct error *write_arrival(const struct symfs_store *store, struct arrival *arrival,
				   int source)
{
	AUTO_CLOSE int copy = openat(store->files_fd, arrival->name.text,
				     O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, arrival->mode);

	if (copy < 0)
		return write_error(store);
	arrival->is_on_disk = true;
	TRY(source >= 0 ? store_copy(store, source, copy)
			: fd_write_all(copy, store->directory, arrival->bytes.data,
				       arrival->bytes.size));
	return close(take_fd(&copy)) == 0 ? NULL : write_error(store);
}

/* The same bytes under a new name take no more room, where links are possible. */
static struct error *settle(const struct symfs_store *store, struct arrival *arrival, uint32_t twin)
{
	int files = store->files_fd;
	const char *link = arrival->is_on_disk ? "shared" : arrival->name.text;

	if (twin && !linkat(files, kept_file_name(symfs_index_file(&store->index, twin)).text,
			    files, link, 0))
		return !arrival->is_on_disk || !renameat(files, link, files, arrival->name.text)
			       ? NULL
			       : write_error(store);
	return arrival->is_on_disk ? NULL : write_arrival(store, arrival, -1);
}

/* It is the copy that gets probed, because a build may rewrite the original at any moment. */
static struct error *admit(struct symfs_store *store, int fd, const struct stat *before,
			   struct arrival *arrival, bool whatever_it_is, uint32_t *kept)
{
	struct kept_file *file = &arrival->file;
	struct symfs_index *index = &store->index;
	AUTO_MAPPING mapping = { 0 };
	struct stat after;

	if (arrival->bytes.size != file->size) {
		AUTO_FREE char *path =
			xasprintf("%s/" SYMFS_FILES "/%s", store->directory, arrival->name.text);

		TRY(write_arrival(store, arrival, fd));
		TRY(file_map(path, &mapping));
		arrival->bytes = mapping;
	}
	if (fstat(fd, &after) != 0 || after.st_size != before->st_size ||
	    timespec_ns(after.st_mtim) != timespec_ns(before->st_mtim))
		return error_system(EBUSY, "it is being written");
	if (!probe_file(arrival->bytes, file) && !whatever_it_is)
		return NULL;
	*kept = find_duplicate(
		store, symfs_index_first_namesake(index, &file->id, path_basename(file->origin)),
		true, arrival->bytes);
	if (*kept)
		return NULL;
	TRY(settle(store, arrival,
		   find_duplicate(store, symfs_index_first_twin(index, &file->id), false,
				  arrival->bytes)));
	*kept = symfs_index_add_file(index, *file);
	store->changes.added_files++;
	return NULL;
}

struct error *store_keep(struct symfs_store *store, int fd, const struct stat *status,
			 const char *origin, bool whatever_it_is, uint32_t *kept)
{
	_Alignas(uint64_t) uint8_t first_bytes[SMALL_FILE_SIZE];
	ssize_t got = pread(fd, first_bytes, sizeof(first_bytes), 0);
	struct arrival arrival = {
		.file = { .serial = store->index.last_serial + 1,
			  .size = status->st_size,
			  .origin = origin },
		.mode = (status->st_mode & 0555) | S_IRUSR,
		.bytes = { first_bytes, MAX(got, 0) },
	};

	*kept = 0;
	if (got < 0)
		return error_system(errno, "cannot read %s", origin);
	if (!whatever_it_is && !probe_header(arrival.bytes))
		return NULL;
	arrival.name = kept_file_name(&arrival.file);
	struct error *error = admit(store, fd, status, &arrival, whatever_it_is, kept);
	if (arrival.is_on_disk && store->index.last_serial != arrival.file.serial)
		unlinkat(store->files_fd, arrival.name.text, 0);
	return error_context(error, "cannot copy %s", origin);
}

static bool is_up_to_date(const struct symfs_store *store, const struct source_file *source,
			  const struct stat *status)
{
	return source->is_present && has_stamp(status, &source->stamp) &&
	       (!source->file || symfs_index_file(&store->index, source->file)->serial);
}

struct error *store_check_source(struct symfs_store *store, uint32_t row, const struct stat *known)
{
	struct source_file *source = &store->index.sources.items[row - 1];
	const char *path = string_table_get(&store->index.source_paths, row - 1);
	struct stat status = known ? *known : (struct stat){ 0 };

	if (source->is_checked)
		return NULL;
	source->is_checked = true;
	bool is_file = (known || stat(path, &status) == 0) && S_ISREG(status.st_mode) &&
		       status.st_size > 0;
	if (is_file && is_up_to_date(store, source, &status))
		return NULL;
	*source = (struct source_file){ .is_checked = true };
	if (!is_file)
		return NULL;
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0) {
		log_error_as_warning(error_system(errno, "cannot read %s", path));
		return NULL;
	}
	source->stamp = stamp_of(&status);
	if (clock_ns(CLOCK_REALTIME) - source->stamp.changed_ns < TIME_GRAIN_NS)
		source->stamp.changed_ns = 0;
	struct error *error = store_keep(store, fd, &status, path, probe_name(path) == NAME_PACKED,
					 &source->file);
	source->is_present = !error;
	if (error && error->errnum == EBUSY)
		log_error_as_warning(error_advise(TAKE(error), "Refresh again after the build."));
	return error;
}

void store_drop(struct symfs_store *store, uint32_t row)
{
	struct kept_file *file = symfs_index_file(&store->index, row);

	file->serial = 0;
	store->changes.dropped_files++;
	store->changes.dropped_bytes += file->size;
}

static void close_listing(DIR **listing)
{
	if (*listing)
		closedir(*listing);
}

/* Calls `visit` with each name in SYMFS_FILES and its serial, or 0 if it has none. */
static struct error *list_kept(struct symfs_store *store,
			       void (*visit)(struct symfs_store *store, const struct dirent *entry,
					     uint64_t serial, void *context),
			       void *context)
{
	AUTO_FREE char *path = xasprintf("%s/" SYMFS_FILES, store->directory);
	CLEANUP(close_listing) DIR *listing = opendir(path);

	if (!listing)
		return error_system(errno, "cannot read %s", path);
	for (const struct dirent *entry; (entry = readdir(listing));) {
		char *end;
		uint64_t serial = strtoull(entry->d_name, &end, 10);

		if (entry->d_name[0] != '.')
			visit(store, entry, *end == '-' && serial <= INT64_MAX ? serial : 0,
			      context);
	}
	return NULL;
}

static void remove_if_unknown(struct symfs_store *store, const struct dirent *entry,
			      uint64_t serial, void *serials)
{
	if (!hash_map_find(serials, serial, 0))
		unlinkat(store->files_fd, entry->d_name, 0);
}

struct error *store_reconcile(struct symfs_store *store)
{
	AUTO_HASH_MAP serials = { 0 };

	vector_for_each (file, &store->index.files) {
		struct stat status;

		if (file->serial &&
		    !fstatat(store->files_fd, kept_file_name(file).text, &status,
			     AT_SYMLINK_NOFOLLOW) &&
		    S_ISREG(status.st_mode) && (uint64_t)status.st_size == file->size) {
			file->inode = status.st_ino;
			hash_map_get(&serials, file->serial, 0)->number = 1;
		} else {
			file->serial = 0;
		}
	}
	return list_kept(store, remove_if_unknown, &serials);
}

static void adopt(struct symfs_store *store, const struct dirent *entry, uint64_t serial,
		  void *context UNUSED)
{
	AUTO_FREE char *path = xasprintf("%s/" SYMFS_FILES "/%s", store->directory, entry->d_name);
	AUTO_MAPPING bytes = { 0 };
	AUTO(error) *error = file_map(path, &bytes);

	if (!serial || error)
		return;
	struct kept_file file = { .serial = serial,
				  .size = bytes.size,
				  .origin = strchr(entry->d_name, '-') + 1 };

	if (probe_file(bytes, &file) || !probe_header(bytes))
		symfs_index_add_file(&store->index, file);
}

struct error *store_adopt(struct symfs_store *store)
{
	return list_kept(store, adopt, NULL);
}
