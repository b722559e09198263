/* Finds the files that a recording hit, and pulls from the device those that the symfs lacks. */
#include "serve.h"

#include <errno.h>
#include <fnmatch.h>
#include <sys/utsname.h>

#include "base/log.h"
#include "base/text.h"
#include "report/profile/profile.h"
#include "symfs/store/needs.h"

/* A library that was pulled lets stacks unwind further, into others that may be missing too. */
#define MAX_ROUNDS 8

struct serving {
	struct symfs_store *store;
	struct lazy_device *lazy;
	const char *recording_path;
	bool is_its_device, has_pulled, has_jit;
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

static void pull(struct serving *serving, const struct symfs_need *need, bool may_be_absent)
{
	AUTO_FREE char *key = xasprintf("%s %s", build_id_format(&need->id).hex, need->device_path);
	size_t tried = serving->tried.strings.count;

	if (*need->device_path != '/' || string_table_intern(&serving->tried, key) < tried)
		return;
	if (!serving->is_its_device || !lazy_device_reach(serving->lazy))
		return;
	struct symfs_puller puller = { symfs_pull_from_device, serving->lazy->device };

	log_progress("symfs: pulling %s", need->device_path);
	AUTO(error) *error = symfs_store_pull(serving->store, need, &puller);
	log_progress_end();
	serving->has_pulled |= !error;
	if (error && !(may_be_absent && error->errnum == ENOENT))
		log_error_as_warning(TAKE(error));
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
	if (!below || *below != '/' ||
	    (!need->id.size && symfs_store_may_be_stale(serving->store, need->device_path)))
		pull(serving, need, false);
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
		serving->has_jit = true;
		pull(serving, &need, true);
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

/* A JIT maps its dump only to say where it is, so no sample ever hits it. */
static struct error *pull_jit_dumps(struct serving *serving)
{
	AUTO_SYMFS_NEEDS needs = { 0 };

	TRY(symfs_needs_read(serving->recording_path, &needs));
	vector_for_each (need, &needs.list) {
		if (fnmatch("jit-*.dump", path_basename(need->device_path), 0) == 0)
			pull(serving, need, false);
	}
	return NULL;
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
	if (serving->has_jit && can_reread)
		TRY(pull_jit_dumps(serving));
	return symfs_store_commit(serving->store);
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
