/* Telling current files from earlier builds, and dropping those that nothing needs. */
#include <dirent.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "perfdata/wire/elf_identity.h"
#include "private.h"
#include "probe.h"
#include "symfs/store/needs.h"

/* Links to the recordings that `make perf-baseline` kept, wherever they lie. */
#define SYMFS_BASELINES SYMFS_PRIVATE "/baselines"

/* Gives a flag for each row, and one before them for "none". */
static bool *mark_current(const struct symfs_index *index)
{
	bool *marks = xcalloc(index->files.count + 1, sizeof(*marks));

	vector_for_each (source, &index->sources)
		marks[source->file] |= source->is_present;
	return marks;
}

struct pruning {
	struct symfs_store *store;
	bool *is_kept;
	struct hash_map unit_ids;  /* that the needed files leave to .dwo files */
	struct string_table stems; /* of the needed files' names */
	struct string_table ids;
};

/* libfoo.so, libfoo.so.debug and libfoo.debug share a stem, as do foo.ko and foo.ko.xz. */
static char *stem_of(const char *path)
{
	const char *name = path_basename(path);

	return xstrndup(name, strcspn(name, "."));
}

static void keep_name(struct pruning *pruning, const char *path)
{
	AUTO_FREE char *stem = stem_of(path);

	string_table_intern(&pruning->stems, stem);
}

static void keep_id(struct pruning *pruning, const struct build_id *id, bool with_links)
{
	struct symfs_index *index = &pruning->store->index;

	for (uint32_t at = symfs_index_first_twin(index, id); at;
	     at = symfs_index_file(index, at)->next_twin) {
		const struct kept_file *file = symfs_index_file(index, at);

		if (!file->serial || !build_id_equal(&file->id, id))
			continue;
		pruning->is_kept[at] = true;
		keep_name(pruning, file->origin);
		if (!with_links || !(file->content & CONTENT_LINES))
			continue;
		AUTO_FREE char *path = store_kept_path(pruning->store, at);
		AUTO_DEBUG_LINKS links = { 0 };

		probe_debug_links(path, &links);
		keep_id(pruning, &links.shared_id, false);
		vector_for_each (unit_id, &links.unit_ids)
			hash_map_get(&pruning->unit_ids, *unit_id, 0)->number = 1;
	}
}

static void keep_path(struct pruning *pruning, const char *device_path)
{
	struct symfs_index *index = &pruning->store->index;
	uint32_t row;

	keep_name(pruning, device_path);
	if (string_table_find(&index->mirror_paths, device_path + (*device_path == '/'), &row))
		pruning->is_kept[index->mirrors.items[row].file] = true;
}

/* The index has no code fingerprints, by which a build with another RPATH is needed. */
static bool has_needed_code(struct pruning *pruning, uint32_t row)
{
	AUTO_FREE char *path = store_kept_path(pruning->store, row);
	AUTO_MAPPING bytes = { 0 };
	AUTO(error) *error = file_map(path, &bytes);
	struct elf_identity identity;
	uint32_t number;

	return elf_identity_read(bytes, &identity) && identity.code_fingerprint.size &&
	       string_table_find(&pruning->ids, build_id_format(&identity.code_fingerprint).hex,
				 &number);
}

/* A file with no id of its own is tied to a build by its units, or else only by its name. */
static bool is_companion(struct pruning *pruning, uint32_t row)
{
	const struct kept_file *file = symfs_index_file(&pruning->store->index, row);
	AUTO_FREE char *stem = stem_of(file->origin);
	uint32_t number;

	if (file->id.size)
		return string_table_find(&pruning->stems, stem, &number) &&
		       has_needed_code(pruning, row);
	if (!text_ends_with(file->origin, ".dwo"))
		return string_table_find(&pruning->stems, stem, &number);
	AUTO_FREE char *path = store_kept_path(pruning->store, row);
	AUTO_DEBUG_LINKS links = { 0 };

	probe_debug_links(path, &links);
	return links.unit_ids.count &&
	       hash_map_find(&pruning->unit_ids, links.unit_ids.items[0], 0);
}

static void keep_needs(struct pruning *pruning, const struct symfs_need *needs, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		keep_id(pruning, &needs[i].id, true);
		string_table_intern(&pruning->ids, build_id_format(&needs[i].id).hex);
		if (needs[i].id.size)
			keep_name(pruning, needs[i].device_path);
		else
			keep_path(pruning, needs[i].device_path);
	}
}

/* A link whose recording is gone keeps nothing. */
static struct error *read_baselines(const struct symfs_store *store, struct symfs_needs *needs)
{
	AUTO_FREE char *directory = xasprintf("%s/" SYMFS_BASELINES, store->directory);
	AUTO_FREE struct dirent **entries = NULL;
	int count = scandir(directory, &entries, NULL, alphasort);
	struct error *error = NULL;

	for (int i = 0; i < count; i++) {
		AUTO_FREE struct dirent *entry = entries[i];
		AUTO_FREE char *link = xasprintf("%s/%s", directory, entry->d_name);
		AUTO_FREE char *path = entry->d_name[0] == '.' ? NULL : realpath(link, NULL);

		if (path)
			error = error_first(error, symfs_needs_read(path, needs));
	}
	return error;
}

void symfs_store_prune(struct symfs_store *store, const struct symfs_need *needs, size_t count)
{
	AUTO_SYMFS_NEEDS baselines = { 0 };
	struct error *error = read_baselines(store, &baselines);

	if (error) {
		log_error_as_warning(error_context(error, "nothing is pruned"));
		return;
	}
	AUTO_FREE bool *is_kept = mark_current(&store->index);
	struct pruning pruning = { .store = store, .is_kept = is_kept };

	keep_needs(&pruning, needs, count);
	keep_needs(&pruning, baselines.list.items, baselines.list.count);
	for (uint32_t row = 1; row <= store->index.files.count; row++) {
		if (symfs_index_file(&store->index, row)->serial && !is_kept[row] &&
		    !is_companion(&pruning, row))
			store_drop(store, row);
	}
	hash_map_release(&pruning.unit_ids);
	string_table_release(&pruning.stems);
	string_table_release(&pruning.ids);
}

struct error *symfs_list(const char *directory,
			 void (*visit)(void *context, const struct symfs_entry *entry),
			 void *context)
{
	AUTO_SYMFS_INDEX index = { 0 };

	TRY(error_advise(
		symfs_index_load(directory, NULL, &index),
		"Make the symfs with `perfrig symfs create`, or name a recording with -i."));
	AUTO_FREE bool *is_current = mark_current(&index);
	AUTO_FREE const char **paths = xcalloc(index.files.count + 1, sizeof(*paths));

	for (size_t i = 0; i < index.mirrors.count; i++) {
		const struct mirror *mirror = &index.mirrors.items[i];
		const char *path = string_table_get(&index.mirror_paths, i);
		uint32_t row = mirror->file ? mirror_shown_file(&index, mirror) : 0;

		if (!paths[row] || !strstr(path, ".build-id/"))
			paths[row] = path;
	}
	for (uint32_t row = 1; row <= index.files.count; row++) {
		const struct kept_file *file = symfs_index_file(&index, row);
		AUTO_FREE char *device_path = paths[row] ? xasprintf("/%s", paths[row]) : NULL;

		visit(context, &(struct symfs_entry){
				       .origin = file->origin,
				       .device_path = device_path,
				       .id = file->id,
				       .size = file->size,
				       .has_code = file->content & CONTENT_CODE,
				       .has_symbols = file->content &
						      (CONTENT_SYMBOLS | CONTENT_MINI_SYMBOLS),
				       .has_lines = file->content & CONTENT_LINES,
				       .is_current = is_current[row],
			       });
	}
	return NULL;
}
