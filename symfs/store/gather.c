/* Taking files from the host's build trees. */
#include <errno.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "layout.h"
#include "probe.h"
#include "walk.h"

/* Where the files below a directory belong on the device. */
struct placement {
	const char *device_dir;
	size_t host_prefix_length; /* of the part of a host path that `device_dir` replaces */
	enum claim_rank rank;
};

struct gathering {
	struct symfs_store *store;
	struct stat symfs_status;
	struct arena placements;
	struct buffer device_path;
	size_t seen, useful;
};

/* The compressed image's own `vmlinux` is only the code that unpacks the kernel. */
static bool is_kernel(const char *host_path, const struct kept_file *file)
{
	const char *version = text_after(path_basename(host_path), "vmlinux");

	return version && (!*version || *version == '-') && (file->content & CONTENT_SYMBOLS) &&
	       !text_ends_with(host_path, "/compressed/vmlinux");
}

static struct error *take_source(struct symfs_store *store, const char *host_path,
				 const struct stat *status, struct mirror *claim)
{
	claim->source = symfs_index_source(&store->index, host_path);
	TRY(store_check_source(store, claim->source, status));
	claim->file = store->index.sources.items[claim->source - 1].file;
	if (!claim->file)
		return NULL;
	const struct kept_file *file = symfs_index_file(&store->index, claim->file);
	struct mirror by_the_way = { claim->file, claim->source, RANK_UNDERLAY };

	if (!(file->content & CONTENT_CODE))
		store_claim_debug_path(store, by_the_way);
	if (is_kernel(host_path, file))
		store_claim(store, SYMFS_VMLINUX_PATH, by_the_way);
	return NULL;
}

/* Buildroot's `staging` is the one link that is followed: others may lead into the host. */
static bool is_sysroot_link(const FTSENT *entry)
{
	return strcmp(entry->fts_name, "staging") == 0 && layout_find_rule(entry->fts_path);
}

static struct error *gather_file(struct gathering *gathering, const FTSENT *entry)
{
	const struct placement *placement = entry->fts_parent->fts_pointer;
	struct mirror claim = { .rank = placement->rank };
	struct stat status;

	if (probe_name(entry->fts_name) == NAME_USELESS || lstat(entry->fts_path, &status) != 0 ||
	    !S_ISREG(status.st_mode))
		return NULL;
	log_progress("symfs: %zu files looked at, %zu taken", ++gathering->seen, gathering->useful);
	TRY(take_source(gathering->store, entry->fts_path, &status, &claim));
	gathering->useful += claim.file != 0;
	if (claim.file && claim.rank) {
		buffer_truncate(&gathering->device_path, 0);
		buffer_printf(&gathering->device_path, "%s/%s", placement->device_dir,
			      entry->fts_path + placement->host_prefix_length);
		store_claim(gathering->store, gathering->device_path.data, claim);
	}
	return NULL;
}

/* Returns NULL for a directory that is to be skipped. */
static struct placement *place_directory(struct gathering *gathering, const FTSENT *entry,
					 struct placement *outer)
{
	const struct directory_rule *rule =
		outer->rank == RANK_NAMED ? NULL : layout_find_rule(entry->fts_path);

	if (entry->fts_ino == gathering->symfs_status.st_ino &&
	    entry->fts_dev == gathering->symfs_status.st_dev)
		return NULL;
	if (!rule)
		return outer;
	if (rule->role == ROLE_SKIPPED)
		return entry->fts_level == FTS_ROOTLEVEL ? outer : NULL;
	struct placement inner = { "", entry->fts_pathlen, rule->rank };

	if (rule->role == ROLE_PARTITION)
		inner.host_prefix_length = path_basename(entry->fts_path) - entry->fts_path;
	return arena_memdup(&gathering->placements, &inner, sizeof(inner));
}

static struct error *gather_tree(struct gathering *gathering, const char *root,
				 struct placement *top)
{
	AUTO_WALK *walk = walk_open(root, 0);

	if (!walk)
		return error_system(errno, "cannot read %s", root);
	for (FTSENT *entry; (entry = fts_read(walk));) {
		if (entry->fts_info == FTS_D) {
			entry->fts_pointer = place_directory(
				gathering, entry,
				entry->fts_level ? entry->fts_parent->fts_pointer : top);
			if (!entry->fts_pointer)
				fts_set(walk, entry, FTS_SKIP);
		} else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR) {
			log_error_as_warning(
				error_system(entry->fts_errno, "cannot read %s", entry->fts_path));
		} else if ((entry->fts_info == FTS_SL || entry->fts_info == FTS_NSOK) &&
			   is_sysroot_link(entry)) {
			fts_set(walk, entry, FTS_FOLLOW);
		} else if (walk_may_be_file(entry) && entry->fts_level) {
			TRY(gather_file(gathering, entry));
		}
	}
	return errno ? error_system(errno, "cannot read %s", root) : NULL;
}

static struct error *gather_directory(struct symfs_store *store, const char *directory,
				      const char *device_dir)
{
	AUTO_FREE char *root = realpath(directory, NULL);
	struct gathering gathering = { .store = store };

	if (!root || fstat(store->root_fd, &gathering.symfs_status) != 0)
		return error_system(errno, "cannot read %s", directory);
	const char *inside = text_after(root, store->directory);
	if (inside && (!*inside || *inside == '/'))
		return error_advise(
			error_new("%s is part of the symfs itself", directory),
			"Name the build tree with --from, and another directory with --symfs.");
	struct placement top = { device_dir ? device_dir : "", strlen(root),
				 device_dir ? RANK_NAMED : RANK_TREE };
	struct error *error = gather_tree(&gathering, root, &top);

	log_progress_end();
	if (!error && !gathering.useful)
		log_warning("%s holds no programs, libraries or debug files", directory);
	arena_release(&gathering.placements);
	buffer_release(&gathering.device_path);
	return error;
}

/* A link keeps its own name, so that it is followed anew when a build points it elsewhere. */
static char *absolute_path_of(const char *path)
{
	const char *name = path_basename(path);
	AUTO_FREE char *parent = xasprintf("%.*s.", (int)(name - path), path);
	AUTO_FREE char *directory = realpath(parent, NULL);

	return directory ? xasprintf("%s/%s", directory, name) : NULL;
}

/* `claim->file` is 0 if the file is of no use. */
static struct error *take_named(struct symfs_store *store, const char *host_path,
				struct mirror *claim)
{
	AUTO_FREE char *path = absolute_path_of(host_path);

	if (!path || access(path, R_OK) != 0)
		return error_advise(error_system(errno, "cannot read %s", host_path),
				    "Build it first, or check the path.");
	claim->rank = RANK_NAMED;
	return take_source(store, path, NULL, claim);
}

struct error *symfs_store_add_program(struct symfs_store *store, const char *host_path,
				      const char *device_dir)
{
	AUTO_FREE char *package = xasprintf("%s.dwp", host_path);
	struct mirror claim = { 0 }, unused = { 0 };

	TRY(take_named(store, host_path, &claim));
	if (access(package, R_OK) == 0)
		TRY(take_named(store, package, &unused));
	if (!claim.file)
		log_warning("%s is no ELF program, library or debug file, so it is left out",
			    host_path);
	if (!claim.file || !device_dir)
		return NULL;
	AUTO_FREE char *device_path = xasprintf("%s/%s", device_dir, path_basename(host_path));
	if (!store_claim(store, device_path, claim))
		return error_usage("%s cannot be a path in a symfs", device_path);
	return NULL;
}

struct error *symfs_store_add_vmlinux(struct symfs_store *store, const char *host_path)
{
	struct mirror claim = { 0 };

	TRY(take_named(store, host_path, &claim));
	if (!claim.file)
		return error_advise(error_new("%s is not an ELF file", host_path),
				    "Name the vmlinux at the top of the kernel's build tree, not a "
				    "zImage, Image or vmlinuz.");
	store_claim(store, SYMFS_VMLINUX_PATH, claim);
	return NULL;
}

struct error *symfs_store_gather(struct symfs_store *store, const char *source)
{
	AUTO_FREE char *host_path = xstrdup(source);
	char *device_dir = NULL;
	struct stat status;

	/* A colon may be part of the host's own name for the directory. */
	if (stat(host_path, &status) != 0 && (device_dir = strrchr(host_path, ':')))
		*device_dir++ = '\0';
	if (stat(host_path, &status) != 0)
		return error_advise(error_system(errno, "cannot read %s", host_path),
				    "Check --from or PERF_SYMBOL_DIRS.");
	if (device_dir) {
		AUTO_FREE char *closed = xasprintf("%s/", device_dir);

		if (*device_dir != '/' || strstr(closed, "/../"))
			return error_usage("in '%s', what follows the colon must be an absolute "
					   "path on the device, without '..'",
					   source);
	}
	if (S_ISDIR(status.st_mode))
		return gather_directory(store, host_path, device_dir);
	return symfs_store_add_program(store, host_path, device_dir);
}
