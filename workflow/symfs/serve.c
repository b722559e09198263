/* Finds the files that a recording hit, and pulls from the device those that the symfs lacks. */
#include "serve.h"

#include <errno.h>
#include <sys/utsname.h>

#include "base/log.h"
#include "base/text.h"
#include "report/profile/profile.h"

/* A library that was pulled lets stacks unwind further, into others that may be missing too. */
#define MAX_ROUNDS 8

struct serving {
	struct symfs_store *store;
	struct lazy_device *lazy;
	const char *recording_path;
	bool is_its_device, has_pulled;
	size_t out_of_reach;
	struct string_table tried;
};

struct device *lazy_device_reach(struct lazy_device *lazy)
{
	if (!lazy->device && !lazy->failure)
		lazy->failure = device_open(lazy->options, &lazy->device);
	return lazy->device;
}

void lazy_device_release(struct lazy_device *lazy)
{
	device_cleanup(&lazy->device);
	error_cleanup(&lazy->failure);
}

struct error *symfs_pull_from_device(void *device, const char *device_path, const char *host_path)
{
	return device_pull(device, device_path, host_path);
}

static bool names_this_host(const char *device)
{
	return !device || !*device || strcmp(device, "local") == 0;
}

/* `local` is also the default, and this host's files must not be taken for another machine's. */
static bool is_its_device(const struct recording_info *info, const struct device_options *device)
{
	struct utsname host;

	return !names_this_host(device->name) ||
	       (names_this_host(info->device) && uname(&host) == 0 &&
		strcmp(host.nodename, info->hostname) == 0);
}

/* Pulls the file at `recorded_path` from `source_path`, and any other from where it is. */
struct detour {
	struct device *device;
	const char *recorded_path, *source_path;
};

static struct error *pull_by_detour(void *context, const char *device_path, const char *host_path)
{
	const struct detour *detour = context;
	bool is_diverted = strcmp(device_path, detour->recorded_path) == 0;

	return device_pull(detour->device, is_diverted ? detour->source_path : device_path,
			   host_path);
}

static struct error *pull_from(struct serving *serving, const struct symfs_need *need,
			       const char *source_path)
{
	struct detour detour = { serving->lazy->device, need->device_path, source_path };

	return symfs_store_pull(serving->store, need,
				&(struct symfs_puller){ pull_by_detour, &detour });
}

/* `image` may be NULL. With an id to check, its other places on the device are tried too. */
static void pull(struct serving *serving, const struct symfs_need *need, struct image *image,
		 bool may_be_absent)
{
	AUTO_FREE char *key = xasprintf("%s %s", build_id_format(&need->id).hex, need->device_path);
	AUTO_FREE string_list other_paths = { 0 };
	size_t tried = serving->tried.strings.count;

	if (*need->device_path != '/' || string_table_intern(&serving->tried, key) < tried)
		return;
	if (!serving->is_its_device || !lazy_device_reach(serving->lazy))
		return;
	log_progress("symfs: pulling %s", need->device_path);
	AUTO(error) *error = pull_from(serving, need, need->device_path);

	if (image && need->id.size)
		image_other_paths(image, &other_paths);
	for (size_t i = 0; error && i < other_paths.count; i++) {
		AUTO(error) *other_error = pull_from(serving, need, other_paths.items[i]);

		if (!other_error)
			error_destroy(TAKE(error));
	}
	log_progress_end();
	serving->has_pulled |= !error;
	if (error && !(may_be_absent && error->errnum == ENOENT))
		log_error_as_warning(TAKE(error));
}

/* A JIT maps its dump only to say where it is, so no sample ever hits it. */
static void pull_jit_files(struct serving *serving, struct image *image)
{
	AUTO_FREE string_list maps = { 0 };
	AUTO_FREE string_list dumps = { 0 };

	image_jit_files(image, &maps, &dumps);
	vector_for_each (path, &maps)
		pull(serving, &(struct symfs_need){ .device_path = *path }, NULL, true);
	vector_for_each (path, &dumps)
		pull(serving, &(struct symfs_need){ .device_path = *path }, NULL, false);
}

/* A debug package may have been installed since. That alone is worth no new connection. */
static void pull_debug_file(struct serving *serving, const struct build_id *id)
{
	struct lazy_device *lazy = serving->lazy;

	if (serving->is_its_device && (lazy->device || names_this_host(lazy->options->name)) &&
	    lazy_device_reach(lazy))
		symfs_store_pull_debug(
			serving->store, *id,
			&(struct symfs_puller){ symfs_pull_from_device, lazy->device });
}

/* The host's own copy may serve a report today, but it is gone after the next build or upgrade. */
static void pull_if_lacking(struct serving *serving, struct image *image,
			    const struct symfs_need *need)
{
	const char *code_path = image_status(image)->code_path;
	const char *below =
		code_path ? text_after(code_path, symfs_store_directory(serving->store)) : NULL;

	if (!need->id.size && image_was_deleted(image))
		return;
	serving->out_of_reach += !code_path && !serving->is_its_device && *need->device_path == '/';
	if (!below || *below != '/' || image_status(image)->is_namesake ||
	    (!need->id.size && symfs_store_may_be_stale(serving->store, need->device_path)))
		pull(serving, need, image, false);
}

static void serve_image(struct serving *serving, struct image *image, bool is_hit)
{
	enum image_kind kind = image_kind(image);
	AUTO_FREE char *path =
		kind == IMAGE_KERNEL ? xstrdup(SYMFS_VMLINUX_PATH) : image_holding_file(image);
	struct symfs_need need = { path, *image_recorded_id(image) };
	bool is_placed = symfs_store_place(serving->store, &need);

	if (!is_hit)
		return;
	if (is_placed) {
		pull_debug_file(serving, &need.id);
	} else if (kind == IMAGE_JIT) {
		pull_jit_files(serving, image);
	} else if (kind == IMAGE_FILE || kind == IMAGE_MODULE) {
		pull_if_lacking(serving, image, &need);
	}
}

/* Those that were hit come first, so that they have any path that two builds shared. */
static void serve_images(struct serving *serving, const struct profile *profile)
{
	size_t count = image_set_count(profile->images);
	AUTO_FREE bool *is_hit = xcalloc(count, sizeof(*is_hit));

	vector_for_each (frame, &profile->table.frames)
		is_hit[image_index(frame->image)] = true;
	for (int hit = 1; hit >= 0; hit--) {
		for (size_t i = 0; i < count; i++) {
			if (is_hit[i] == hit)
				serve_image(serving, image_set_at(profile->images, i), hit);
		}
	}
}

static bool lacks_file_to_unwind(const struct profile *profile)
{
	for (size_t i = STACK_END_COUNT; i < profile->table.stacks.count; i++) {
		if (profile->table.stacks.items[i].parent == STACK_NO_FILE)
			return true;
	}
	return false;
}

static struct error *serve(struct serving *serving)
{
	struct profile_options options = { .sources.symfs = symfs_store_directory(serving->store),
					   .keep_stacks = true };
	bool can_reread = strcmp(serving->recording_path, "-") != 0, again = true;

	for (int round = 0; again && round < MAX_ROUNDS; round++) {
		AUTO(profile) *profile = NULL;

		TRY(profile_load(serving->recording_path, &options, &profile));
		serving->is_its_device = is_its_device(profile->info, serving->lazy->options);
		serving->has_pulled = false;
		serve_images(serving, profile);
		TRY(symfs_store_commit(serving->store));
		again = can_reread && serving->has_pulled && lacks_file_to_unwind(profile);
	}
	return NULL;
}

struct error *symfs_serve_recording(struct symfs_store *store, const char *recording_path,
				    struct lazy_device *lazy)
{
	struct serving serving = { .store = store, .lazy = lazy, .recording_path = recording_path };
	struct error *error = serve(&serving);

	string_table_release(&serving.tried);
	if (serving.out_of_reach)
		log_warning("the host lacks %zu of the files that %s sampled on another machine.\n"
			    "Pull them with --device, or name their build tree with --from.",
			    serving.out_of_reach, recording_path);
	/* A device that has rebooted or gone must not stand between its recording and a report. */
	log_error_as_warning(error_context(TAKE(lazy->failure),
					   "cannot pull the sampled files that the host lacks"));
	return error;
}
