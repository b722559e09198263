/* Serving what a recording refers to: from the builds that are kept, or from the device. */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "perfdata/wire/archive.h"
#include "private.h"
#include "probe.h"

#define PULLED_PREFIX "device:"

bool symfs_store_place(struct symfs_store *store, const struct symfs_need *need)
{
	struct mirror richest = { .file = symfs_index_richest(&store->index, &need->id, 0),
				  .rank = RANK_RECORDED };
	struct mirror code = { .file = symfs_index_richest(&store->index, &need->id, CONTENT_CODE),
			       .rank = RANK_RECORDED };

	/* This is where perf still finds the build after a later one has taken its path. */
	if (richest.file)
		store_claim_debug_path(store, richest);
	if (code.file && need->device_path[0] == '/' &&
	    probe_name(need->device_path) != NAME_PACKED && !path_is_archive(need->device_path))
		store_claim(store, need->device_path, code);
	return code.file != 0;
}

bool symfs_store_may_be_stale(struct symfs_store *store, const char *device_path)
{
	const struct symfs_index *index = &store->index;
	uint32_t row;

	if (!string_table_find(&store->index.mirror_paths, device_path + (*device_path == '/'),
			       &row))
		return false;
	uint32_t file = index->mirrors.items[row].file;
	return file && text_starts_with(symfs_index_file(index, file)->origin, PULLED_PREFIX);
}

/* A recording can name any path, and only these are worth taking if they are no ELF files. */
static bool is_wanted_as_it_is(const char *device_path)
{
	const char *name = path_basename(device_path);

	return probe_name(name) == NAME_PACKED || fnmatch("perf-[0-9]*.map", name, 0) == 0 ||
	       fnmatch("jit-[0-9]*.dump", name, 0) == 0;
}

static struct error *pull_file(struct symfs_store *store, const char *device_path,
			       const struct symfs_puller *puller, uint32_t *file)
{
	AUTO_FREE char *landing = xasprintf("%s/" SYMFS_FILES "/pulled", store->directory);
	AUTO_FREE char *origin = xasprintf(PULLED_PREFIX "%s", device_path);
	struct error *error = puller->pull(puller->context, device_path, landing);
	AUTO_CLOSE int fd = error ? -1 : open(landing, O_RDONLY | O_CLOEXEC);
	struct stat status = { 0 };

	if (!error && (fd < 0 || fstat(fd, &status) != 0))
		error = error_system(errno, "cannot read %s", landing);
	unlink(landing);
	TRY(error);
	/* Nothing proves what such a file is, and it may have been read with privilege. */
	if (is_wanted_as_it_is(device_path))
		status.st_mode &= S_IRWXU;
	TRY(store_keep(store, fd, &status, origin, is_wanted_as_it_is(device_path), file));
	return *file ? NULL : error_new("%s on the device is no ELF file", device_path);
}

static struct error *check_id(const struct kept_file *file, const struct symfs_need *need)
{
	/* The id of a compressed module is that of the file inside, which its reader checks. */
	if (!need->id.size || build_id_equal(&file->id, &need->id) ||
	    (!file->id.size && probe_name(need->device_path) == NAME_PACKED))
		return NULL;
	return error_advise(
		error_new("%s on the device is not the file that ran (id %s, recorded %s)",
			  need->device_path,
			  file->id.size ? build_id_format(&file->id).hex : "none",
			  build_id_format(&need->id).hex),
		"Name the build that ran with --from or PERF_SYMBOL_DIRS, or record again.");
}

static struct error *pull_proven(struct symfs_store *store, const struct symfs_need *need,
				 const struct symfs_puller *puller, uint32_t *file)
{
	uint64_t added_before = store->changes.added_files;

	TRY(pull_file(store, need->device_path, puller, file));
	struct error *error = check_id(symfs_index_file(&store->index, *file), need);
	if (error && store->changes.added_files > added_before) {
		store_drop(store, *file);
		store->changes.added_files--;
	}
	return error;
}

static struct error *pull_archive_library(struct symfs_store *store, const struct symfs_need *need,
					  const struct symfs_puller *puller)
{
	AUTO_FREE char *landing = xasprintf("%s/" SYMFS_FILES "/pulled", store->directory);
	AUTO_FREE char *origin = xasprintf(PULLED_PREFIX "%s", need->device_path);
	struct error *error = puller->pull(puller->context, need->device_path, landing)
				      ?: store_keep_archive_libraries(store, landing, origin);

	unlink(landing);
	TRY(error);
	if (symfs_store_place(store, need))
		return NULL;
	return error_advise(
		error_new("%s on the device does not hold the library that ran (id %s)",
			  need->device_path, build_id_format(&need->id).hex),
		"Name the build that ran with --from or PERF_SYMBOL_DIRS, or record again.");
}

/* Most devices have no debug files, so their absence is nothing to report. */
static uint32_t pull_if_there(struct symfs_store *store, const struct symfs_need *need,
			      const struct symfs_puller *puller)
{
	uint32_t file = 0;
	AUTO(error) *error = pull_proven(store, need, puller, &file);

	if (error)
		return 0;
	store_claim(store, need->device_path, (struct mirror){ file, 0, RANK_RECORDED });
	return file;
}

void symfs_store_pull_debug(struct symfs_store *store, struct build_id id,
			    const struct symfs_puller *puller)
{
	if (!id.size || symfs_index_richest(&store->index, &id, CONTENT_LINES))
		return;
	AUTO_FREE char *device_path = debug_path_of(&id);
	uint32_t file = pull_if_there(store, &(struct symfs_need){ device_path, id }, puller);
	if (!file)
		return;
	AUTO_FREE char *host_path = store_kept_path(store, file);
	AUTO_DEBUG_LINKS links = { 0 };

	probe_debug_links(host_path, &links);
	if (links.shared_id.size && links.shared_path[0] == '/' &&
	    !symfs_index_richest(&store->index, &links.shared_id, 0))
		pull_if_there(store, &(struct symfs_need){ links.shared_path, links.shared_id },
			      puller);
}

struct error *symfs_store_pull(struct symfs_store *store, const struct symfs_need *need,
			       const struct symfs_puller *puller)
{
	uint32_t file = 0;

	if (need->device_path[0] != '/' || !mirror_path_is_safe(need->device_path + 1))
		return error_new("%s cannot be a path in a symfs", need->device_path);
	if (need->id.size && path_is_archive(need->device_path))
		return pull_archive_library(store, need, puller);
	TRY(pull_proven(store, need, puller, &file));
	store_claim(store, need->device_path, (struct mirror){ file, 0, RANK_RECORDED });
	symfs_store_pull_debug(store, symfs_index_file(&store->index, file)->id, puller);
	return NULL;
}
