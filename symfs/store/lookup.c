/* Finds files in a symfs by path, id or name, without ever leaving it. */
#include "symfs/store/lookup.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "index.h"
#include "walk.h"

#define MAX_LINKS 40
#define MAX_WALKED_ENTRIES 2000000

struct named_file {
	const char *host_path;
	uint32_t next; /* the previous file with this name, plus one */
};

struct symfs {
	char *root; /* without a final slash, so "" for the host's own root */
	struct symfs_index index;
	bool has_index, has_names;
	VECTOR(struct named_file) named;
	struct hash_map latest_by_name;
	struct string_table paths;
};

struct error *symfs_open(const char *directory, struct symfs **opened)
{
	struct stat status;
	int errnum = stat(directory, &status) != 0 ? errno : S_ISDIR(status.st_mode) ? 0 : ENOTDIR;

	if (errnum)
		return error_advise(
			error_system(errnum, "cannot open the symfs %s", directory),
			"Make one with `make perf-create-symfs` or `perfrig symfs create`.");
	struct symfs *symfs = xcalloc(1, sizeof(*symfs));
	size_t length = strlen(directory);
	while (length && directory[length - 1] == '/')
		length--;
	symfs->root = xstrndup(directory, length);
	AUTO(error) *error = symfs_index_load(symfs->root, NULL, &symfs->index);
	symfs->has_index = !error;
	if (error && error->errnum != ENOENT)
		log_error_as_warning(error_advise(
			TAKE(error),
			"Files are found by path alone until the symfs is refreshed."));
	*opened = symfs;
	return NULL;
}

static const char *keep_path(struct symfs *symfs, const char *path)
{
	return string_table_get(&symfs->paths, string_table_intern(&symfs->paths, path));
}

static void leave_directory(struct buffer *path, size_t root_length)
{
	if (path->size > root_length)
		buffer_truncate(path, strrchr(path->data, '/') - path->data);
}

const char *symfs_find_path(struct symfs *symfs, const char *device_path)
{
	AUTO_BUFFER path = { 0 };
	AUTO_FREE char *pending = xstrdup(device_path);
	size_t root_length = strlen(symfs->root);
	struct stat status = { 0 };
	unsigned int links = 0;

	buffer_append_string(&path, symfs->root);
	for (char *rest = pending; rest;) {
		const char *part = strsep(&rest, "/");
		char target[PATH_MAX] = "";

		status.st_mode = S_IFDIR;
		if (strcmp(part, "..") == 0) {
			leave_directory(&path, root_length);
			continue;
		}
		if (!*part || strcmp(part, ".") == 0)
			continue;
		buffer_printf(&path, "/%s", part);
		if (lstat(path.data, &status) != 0)
			return NULL;
		if (!S_ISLNK(status.st_mode))
			continue;
		if (++links > MAX_LINKS || readlink(path.data, target, sizeof(target) - 1) < 0)
			return NULL;
		leave_directory(&path, root_length);
		if (target[0] == '/')
			buffer_truncate(&path, root_length);
		rest = rest ? xasprintf("%s/%s", target, rest) : xstrdup(target);
		free(pending);
		pending = rest;
	}
	return S_ISREG(status.st_mode) ? keep_path(symfs, path.data) : NULL;
}

static const char *find_kept(struct symfs *symfs, const struct kept_file *file)
{
	AUTO_FREE char *path = xasprintf("/" SYMFS_FILES "/%s", kept_file_name(file).text);

	return symfs_find_path(symfs, path);
}

static void append_found(string_list *host_paths, const char *path)
{
	if (path)
		vector_push(host_paths, path);
}

static void find_in_id_trees(struct symfs *symfs, const struct build_id *id,
			     string_list *host_paths)
{
	/* The last tree and the last two endings are those of perf's build-id cache. */
	static const char *const trees[] = { "/usr/lib/debug", "/usr/lib", "", "/.debug" };
	static const char *const endings[] = { ".debug", "", "/debug", "/elf" };
	struct build_id_text text = build_id_format(id);

	for (size_t i = 0; i < ARRAY_SIZE(trees); i++) {
		for (size_t j = 0; j < ARRAY_SIZE(endings); j++) {
			AUTO_FREE char *path = xasprintf("%s/.build-id/%.2s/%s%s", trees[i],
							 text.hex, text.hex + 2, endings[j]);

			append_found(host_paths, symfs_find_path(symfs, path));
		}
	}
}

static void find_in_index(struct symfs *symfs, const struct build_id *id, string_list *host_paths)
{
	const struct kept_file *given = NULL;

	for (uint32_t at = symfs_index_first_twin(&symfs->index, id); at;) {
		const struct kept_file *file = symfs_index_file(&symfs->index, at);
		bool adds_nothing =
			given && given->size == file->size && given->content == file->content;
		const char *path = adds_nothing ? NULL : find_kept(symfs, file);

		append_found(host_paths, path);
		given = path ? file : given;
		at = file->next_twin;
	}
}

void symfs_find_id(struct symfs *symfs, const struct build_id *id, string_list *host_paths)
{
	static const uint8_t padded_sizes[] = { 16, 8 };

	if (!id->size)
		return;
	find_in_index(symfs, id, host_paths);
	find_in_id_trees(symfs, id, host_paths);
	for (size_t i = 0; i < ARRAY_SIZE(padded_sizes); i++) {
		struct build_id cut =
			build_id_from_bytes((struct bytes){ id->bytes, padded_sizes[i] });

		if (cut.size < id->size && build_id_equal(&cut, id))
			find_in_id_trees(symfs, &cut, host_paths);
	}
}

static uint64_t name_key(const char *name)
{
	return hash_bytes(name, strlen(name));
}

static void add_name(struct symfs *symfs, const char *name, const char *host_path)
{
	struct hash_entry *latest = hash_map_get(&symfs->latest_by_name, name_key(name), 0);

	vector_push(&symfs->named,
		    (struct named_file){ keep_path(symfs, host_path), latest->number });
	latest->number = symfs->named.count;
}

static void name_indexed_files(struct symfs *symfs)
{
	vector_for_each (file, &symfs->index.files) {
		AUTO_FREE char *path =
			xasprintf("%s/" SYMFS_FILES "/%s", symfs->root, kept_file_name(file).text);

		add_name(symfs, path_basename(file->origin), path);
	}
}

static void name_walked_files(struct symfs *symfs)
{
	/* Searching the host's whole disk would take minutes. */
	if (!*symfs->root)
		return;
	AUTO_WALK *walk = walk_open(symfs->root, FTS_COMFOLLOW | FTS_XDEV);
	size_t count = 0;

	for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
		if (++count > MAX_WALKED_ENTRIES) {
			log_warning("only the first %d files of %s are searched by name",
				    MAX_WALKED_ENTRIES, symfs->root);
			return;
		}
		if (walk_may_be_file(entry) || entry->fts_info == FTS_SL)
			add_name(symfs, entry->fts_name, entry->fts_path);
	}
}

static void name_files(struct symfs *symfs)
{
	if (!symfs->has_names && symfs->has_index)
		name_indexed_files(symfs);
	else if (!symfs->has_names)
		name_walked_files(symfs);
	symfs->has_names = true;
}

static void append_named(struct symfs *symfs, const struct named_file *file,
			 string_list *host_paths)
{
	append_found(host_paths, symfs_find_path(symfs, file->host_path + strlen(symfs->root)));
}

void symfs_find_ending(struct symfs *symfs, const char *ending, string_list *host_paths)
{
	name_files(symfs);
	vector_for_each (file, &symfs->named)
		if (text_ends_with(file->host_path, ending))
			append_named(symfs, file, host_paths);
}

void symfs_find_name(struct symfs *symfs, const char *base_name, string_list *host_paths)
{
	name_files(symfs);
	const struct hash_entry *latest =
		hash_map_find(&symfs->latest_by_name, name_key(base_name), 0);
	for (uint32_t at = latest ? latest->number : 0; at; at = symfs->named.items[at - 1].next)
		append_named(symfs, &symfs->named.items[at - 1], host_paths);
}

const char *symfs_find_origin(struct symfs *symfs, const char *host_path)
{
	vector_for_each (file, &symfs->index.files)
		if (strcmp(kept_file_name(file).text, path_basename(host_path)) == 0)
			return file->origin;
	return NULL;
}

void symfs_destroy(struct symfs *symfs)
{
	symfs_index_release(&symfs->index);
	vector_release(&symfs->named);
	hash_map_release(&symfs->latest_by_name);
	string_table_release(&symfs->paths);
	free(symfs->root);
	free(symfs);
}
