/* Creates, prunes, cleans and describes a symfs. */
#include "workflow/symfs/actions.h"

#include <errno.h>

#include "base/log.h"
#include "base/output.h"
#include "report/view/symfs_view.h"
#include "serve.h"
#include "symfs/store/needs.h"

#define MEGABYTE 1e6

/* A recording says where each program ran, so with one there is no need to ask the device. */
static const char *find_deploy_dir(const struct symfs_request *request, struct lazy_device *lazy)
{
	const char *given = request->device.deploy_dir;

	if (given && *given == '/')
		return given;
	if (!request->programs.count || request->recordings.count)
		return NULL;
	if (lazy_device_reach(lazy))
		return device_deploy_dir(lazy->device);
	log_error_as_warning(
		error_context(TAKE(lazy->failure),
			      "the programs are kept by id alone, with no path on the device"));
	return NULL;
}

static struct error *gather(const struct symfs_request *request, struct symfs_store *store,
			    struct lazy_device *lazy)
{
	const char *deploy_dir = find_deploy_dir(request, lazy);

	vector_for_each (program, &request->programs)
		TRY(symfs_store_add_program(store, *program, deploy_dir));
	if (request->vmlinux)
		TRY(symfs_store_add_vmlinux(store, request->vmlinux));
	vector_for_each (source, &request->sources)
		TRY(symfs_store_gather(store, *source));
	TRY(symfs_store_refresh(store));
	return symfs_store_commit(store);
}

struct error *symfs_run_create(const struct symfs_request *request)
{
	CLEANUP(lazy_device_release) struct lazy_device lazy = { .options = &request->device };
	AUTO(symfs_store) *store = NULL;

	TRY(symfs_store_open(request->directory, &store));
	TRY(gather(request, store, &lazy));
	vector_for_each (recording, &request->recordings)
		TRY(symfs_serve_recording(store, *recording, &lazy));
	struct symfs_changes changes = symfs_store_changes(store);
	log_note("%s holds %" PRIu64 " file%s (%.1f MB), %" PRIu64 " of them new",
		 request->directory, changes.files, changes.files == 1 ? "" : "s",
		 changes.bytes / MEGABYTE, changes.added_files);
	return NULL;
}

static void find_recordings(const struct symfs_request *request, struct string_table *paths)
{
	vector_for_each (recording, &request->recordings)
		string_table_intern(paths, *recording);
	symfs_find_kept_recordings(request->directory, paths);
}

struct error *symfs_run_prune(const struct symfs_request *request)
{
	AUTO(symfs_store) *store = NULL;
	AUTO_STRING_TABLE recordings = { 0 };
	AUTO_SYMFS_NEEDS needs = { 0 };

	TRY(symfs_check_ours(request->directory));
	TRY(symfs_store_open(request->directory, &store));
	find_recordings(request, &recordings);
	vector_for_each (recording, &recordings.strings)
		TRY(error_context(symfs_needs_read(*recording, &needs), "nothing is pruned"));
	TRY(symfs_store_refresh(store));
	symfs_store_prune(store, needs.list.items, needs.list.count);
	TRY(symfs_store_commit(store));
	struct symfs_changes changes = symfs_store_changes(store);
	log_note("dropped %" PRIu64 " of %" PRIu64 " files (%.1f MB) from %s",
		 changes.dropped_files, changes.dropped_files + changes.files,
		 changes.dropped_bytes / MEGABYTE, request->directory);
	return NULL;
}

struct error *symfs_run_clean(const struct symfs_request *request)
{
	AUTO(error) *error = symfs_check_ours(request->directory);

	if (error && error->errnum == ENOENT)
		return NULL;
	TRY(TAKE(error));
	AUTO_STRING_TABLE recordings = { 0 };

	find_recordings(request, &recordings);
	vector_for_each (recording, &recordings.strings)
		symfs_warn_of_loss(request->directory, *recording);
	return symfs_remove(request->directory);
}

static struct error *show_images(const struct symfs_request *request, FILE *stream)
{
	struct profile_options options = {
		.sources = { .symfs = request->directory, .vmlinux = request->vmlinux },
		.keep_stacks = true,
	};
	AUTO(profile) *profile = NULL;

	if (request->recordings.count > 1)
		return error_usage("the status is for one recording at a time");
	TRY(profile_load(request->recordings.items[0], &options, &profile));
	symfs_view_images(profile, stream, request->format);
	return NULL;
}

struct error *symfs_run_status(const struct symfs_request *request)
{
	AUTO_OUTPUT output = { 0 };

	TRY(output_open(NULL, &output));
	if (request->recordings.count)
		TRY(show_images(request, output.stream));
	else
		TRY(symfs_view_files(request->directory, output.stream, request->format));
	return output_commit(&output);
}
