/* Reads from a recording which files a symfs must hold for it. */
#include "symfs/store/needs.h"

#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "perfdata/read/recording.h"
#include "perfdata/wire/mapped_paths.h"

static void add_need(struct symfs_needs *needs, const char *path, const struct build_id *id)
{
	const char *member = strstr(path, "!/");
	AUTO_FREE char *key =
		xasprintf("%s %.*s", build_id_format(id).hex,
			  (int)(member ? (size_t)(member - path) : strlen(path)), path);
	uint32_t number = string_table_intern(&needs->keys, key);

	if (number == needs->list.count)
		vector_push(&needs->list,
			    (struct symfs_need){
				    strchr(string_table_get(&needs->keys, number), ' ') + 1, *id });
}

static void add_mapping(struct symfs_needs *needs, const struct event *event)
{
	const char *path = event->mmap.path;

	add_need(needs, path, &event->mmap.build_id);
	/* Code that no file holds may be named by its process's map. */
	if (event->mmap.is_executable && strcmp(path, "[vdso]") != 0) {
		AUTO_FREE char *map = xasprintf(JIT_MAP_FORMAT, event->pid);

		add_need(needs, map, &(struct build_id){ 0 });
	}
}

struct error *symfs_needs_read(const char *recording_path, struct symfs_needs *needs)
{
	AUTO(recording) *recording = NULL;

	TRY(recording_open(recording_path, &recording));
	for (;;) {
		const struct event *event;

		TRY(recording_next(recording, &event));
		if (!event)
			return NULL;
		if (event->kind == EVENT_MMAP) {
			add_mapping(needs, event);
		} else if (event->kind == EVENT_IDENTITY) {
			const struct elf_identity *known = &event->identity.identity;

			add_need(needs, event->identity.path,
				 known->build_id.size ? &known->build_id : &known->fingerprint);
			if (known->code_fingerprint.size)
				add_need(needs, event->identity.path, &known->code_fingerprint);
			if (event->identity.outer_path &&
			    path_is_jit_dump(event->identity.outer_path))
				add_need(needs, event->identity.outer_path, &known->fingerprint);
		}
	}
}

void symfs_needs_release(struct symfs_needs *needs)
{
	vector_release(&needs->list);
	string_table_release(&needs->keys);
}

static bool starts_like_a_recording(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char magic[9] = "";

	return fd >= 0 && pread(fd, magic, 8, 0) == 8 &&
	       (strcmp(magic, "PERFILE2") == 0 || strcmp(magic, "2ELIFREP") == 0);
}

void symfs_find_kept_recordings(const char *directory, struct string_table *paths)
{
	AUTO_FREE char *copy = xstrdup(directory);
	const char *parent = dirname(copy);
	AUTO_FREE struct dirent **entries = NULL;
	int count = scandir(parent, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		AUTO_FREE struct dirent *entry = entries[i];
		AUTO_FREE char *path = xasprintf("%s/%s", parent, entry->d_name);

		if ((entry->d_type == DT_REG || entry->d_type == DT_LNK ||
		     entry->d_type == DT_UNKNOWN) &&
		    starts_like_a_recording(path))
			string_table_intern(paths, path);
	}
}

struct loss {
	struct string_table wanted; /* ids and paths */
	size_t files, earlier_builds;
};

static void count_loss(void *context, const struct symfs_entry *entry)
{
	struct loss *loss = context;
	uint32_t number;

	if (string_table_find(&loss->wanted, build_id_format(&entry->id).hex, &number) ||
	    (entry->device_path && string_table_find(&loss->wanted, entry->device_path, &number))) {
		loss->files++;
		loss->earlier_builds += !entry->is_current;
	}
}

void symfs_warn_of_loss(const char *directory, const char *recording_path)
{
	AUTO_SYMFS_NEEDS needs = { 0 };
	struct loss loss = { 0 };
	struct error *error = symfs_needs_read(recording_path, &needs);

	vector_for_each (need, &needs.list) {
		if (need->id.size)
			string_table_intern(&loss.wanted, build_id_format(&need->id).hex);
		else if (*need->device_path)
			string_table_intern(&loss.wanted, need->device_path);
	}
	/* Neither a damaged recording nor a damaged index may stand in the way of cleaning. */
	log_error_as_warning(error);
	error_destroy(symfs_list(directory, count_loss, &loss));
	string_table_release(&loss.wanted);
	if (loss.earlier_builds)
		log_warning("%s will lose its names: of the %zu files that it needs, %zu are in no "
			    "build tree now",
			    recording_path, loss.files, loss.earlier_builds);
	else if (loss.files)
		log_warning(
			"%s will lose its names until the symfs is made again from the same build",
			recording_path);
}
