/* Starts a detached recording. Lists a device's stores, fetches their files, and removes them. */
#include "workflow/detached.h"

#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/log.h"
#include "base/output.h"
#include "base/text.h"
#include "perfdata/read/stored_reader.h"
#include "perfdata/wire/stored.h"
#include "perfdata/write/writer.h"
#include "record/session/recording_files.h"
#include "record/session/stop_signals.h"

enum {
	MAX_ENTRIES = 100000,
	/* This keeps a command line within what every device takes. */
	REMOVALS_PER_SESSION = 200,
};

struct collection {
	const struct collect_options *options;
	struct device *device;
	struct arena storage;
	VECTOR(struct store_entry) entries;
	string_list removable;
	uint64_t fetched_count, unreadable_count;
};

struct fetch {
	struct stored_reader *reader;
	struct writer *writer;
	const struct store_entry *entry;
	uint64_t received;
	bool is_unreadable;
};

static void append_option(struct buffer *line, const char *flag, const char *value)
{
	if (!value || !*value)
		return;
	buffer_printf(line, " %s ", flag);
	text_append_shell_word(line, value);
}

struct error *detached_start(const struct device_options *device_options,
			     const struct session_options *given)
{
	struct session_options options = *given;
	AUTO(device) *device = NULL;
	AUTO(session) *session = NULL;
	AUTO_BUFFER line = { 0 };

	options.job = SESSION_DETACHING;
	TRY(device_open(device_options, &device));
	TRY(session_start(device, &options, (struct session_sink){ 0 }, &session));
	TRY(session_run(session));
	append_option(&line, "--device", device_is_local(device) ? NULL : device_name(device));
	append_option(&line, "--sudo", device_options->sudo);
	append_option(&line, "--process", device_runs_as_app(device) ? device_options->app : NULL);
	append_option(&line, "--store", options.request.store);
	if (!options.is_quiet)
		log_note("`perfrig collect%s` fetches it, and with --stop ends it first",
			 buffer_string(&line));
	return NULL;
}

static struct error *ask_store(const struct collection *collection, enum store_action action,
			       string_list paths, struct session_sink sink)
{
	struct session_options options = { .job = SESSION_STORE,
					   .is_quiet = true,
					   .request = { .store = collection->options->store,
							.store_action = action,
							.stored_paths = paths } };
	AUTO(session) *session = NULL;

	TRY(session_start(collection->device, &options, sink, &session));
	TRY(session_run(session));
	return stop_signals_count() ? error_new("interrupted") : NULL;
}

static struct error *take_entry(void *context, struct bytes payload)
{
	struct collection *collection = context;
	struct cursor fields = cursor_over(payload, false);
	struct store_entry entry = { .is_file = cursor_u8(&fields) };

	entry.medium = cursor_u8(&fields);
	entry.pid = cursor_u32(&fields);
	entry.serial = cursor_u32(&fields);
	entry.size = cursor_u64(&fields);
	entry.path = arena_strdup(&collection->storage, cursor_string(&fields));
	entry.command_line = arena_strdup(&collection->storage, cursor_string(&fields));
	if (fields.failed || entry.medium > MEDIUM_RAM || collection->entries.count == MAX_ENTRIES)
		return error_new("the list from %s is malformed, or has more than %d files",
				 device_name(collection->device), MAX_ENTRIES);
	vector_push(&collection->entries, entry);
	return NULL;
}

/* The latest recording comes first, and then its captures in their order. */
static int compare_entries(const void *first, const void *second)
{
	const struct store_entry *a = first, *b = second;

	if (a->serial != b->serial)
		return a->serial > b->serial ? -1 : 1;
	return a->is_file != b->is_file ? a->is_file - b->is_file : strverscmp(a->path, b->path);
}

static const char *state_of(const struct store_entry *entry)
{
	if (entry->is_file)
		return entry->pid ? "growing" : "stored";
	return entry->pid ? "running" : "interrupted";
}

static struct error *print_entries(const struct collection *collection)
{
	static const char *const medium_names[] = {
		[MEDIUM_DISK] = "disk", [MEDIUM_UNKNOWN] = "unknown", [MEDIUM_RAM] = "RAM"
	};
	AUTO(table) *table = table_create(stdout, collection->options->format);

	table_add_column(table, "state", "State", COLUMN_STRING);
	table_add_column(table, "pid", "Pid", COLUMN_NUMBER);
	table_add_column(table, "bytes", "Bytes", COLUMN_NUMBER);
	table_add_column(table, "medium", "In", COLUMN_STRING);
	table_add_column(table, "path", "Path", COLUMN_STRING);
	table_add_column(table, "command_line", "Command line", COLUMN_STRING);
	vector_for_each (entry, &collection->entries) {
		table_add_string(table, state_of(entry));
		table_add_u64(table, entry->pid);
		table_add_u64(table, entry->size);
		table_add_string(table, medium_names[entry->medium]);
		table_add_string(table, entry->path);
		table_add_string(table, entry->command_line);
	}
	table_finish(table);
	return output_flush_standard();
}

static struct error *take_part(void *context, struct bytes part)
{
	struct fetch *fetch = context;
	struct bytes records;

	fetch->received += part.size;
	log_progress("fetching %s, %.0f%%", path_basename(fetch->entry->path),
		     percent_of(fetch->received, MAX(fetch->entry->size, fetch->received)));
	while (part.size) {
		struct error *error = stored_reader_next(fetch->reader, &part, &records);

		fetch->is_unreadable = error != NULL;
		TRY(error);
		if (records.size)
			TRY(writer_write(fetch->writer, records));
	}
	return NULL;
}

static struct error *sync_path(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	/* Some file systems cannot sync a directory. */
	if (fd < 0 || (fsync(fd) != 0 && errno != EINVAL))
		return error_system(errno, "cannot make sure that %s is on the disk", path);
	return NULL;
}

/* What went into a pipe may yet be lost. */
static struct error *make_safe(const char *path, bool *is_safe)
{
	AUTO_FREE char *copy = xstrdup(path);
	struct stat status;

	*is_safe = strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
	if (!*is_safe)
		return NULL;
	TRY(sync_path(path));
	return sync_path(dirname(copy));
}

static struct error *finish_file(struct collection *collection, struct fetch *fetch,
				 const char *path)
{
	const struct store_entry *entry = fetch->entry;
	struct stored_outcome outcome = stored_reader_outcome(fetch->reader);
	struct bytes last_records = stored_reader_end(fetch->reader);
	bool is_safe = false;

	if (last_records.size)
		TRY(writer_write(fetch->writer, last_records));
	TRY(writer_finish(fetch->writer));
	TRY(make_safe(path, &is_safe));
	collection->fetched_count++;
	log_note("fetched %s to %s (%.1f MB)%s", path_basename(entry->path),
		 strcmp(path, "-") == 0 ? "standard output" : path,
		 (double)writer_size(fetch->writer) / 1e6,
		 entry->pid ? ". It is still being recorded, so it stays on the device" : "");
	if (outcome.is_damaged)
		log_warning("%s is damaged, so it stays on the device. Its intact parts are in %s.",
			    entry->path, path);
	else if (is_safe && !entry->pid)
		vector_push(&collection->removable, entry->path);
	if (!outcome.is_whole && !entry->pid)
		log_warning("%s was never finished, and holds what was stored until then", path);
	return NULL;
}

static struct error *fetch_file(struct collection *collection, const struct store_entry *entry)
{
	const struct collect_options *options = collection->options;
	AUTO_FREE char *path = recording_files_path(options->path, collection->fetched_count + 1);
	AUTO(stored_reader) *reader = stored_reader_create();
	AUTO(writer) *writer = NULL;
	const char *device_path = entry->path;

	TRY(writer_open(path, options->compresses, &writer));
	struct fetch fetch = { reader, writer, entry, 0, false };
	struct error *error =
		ask_store(collection, STORE_SEND, (string_list){ &device_path, 1, 1 },
			  (struct session_sink){ .write = take_part, .context = &fetch });

	log_progress_end();
	if (fetch.is_unreadable) {
		/* It must not keep the others from being fetched, nor be taken for the next. */
		log_error_as_warning(error_context(error, "cannot read %s", entry->path));
		collection->unreadable_count++;
		collection->fetched_count += writer_size(writer) != 0;
		return NULL;
	}
	TRY(error);
	if (entry->pid ? fetch.received < entry->size : fetch.received != entry->size)
		return error_new("only %" PRIu64 " of the %" PRIu64 " bytes of %s arrived",
				 fetch.received, entry->size, entry->path);
	stored_reader_tell(reader, true);
	if (writer_size(writer))
		return finish_file(collection, &fetch, path);
	if (!entry->pid) {
		log_warning("%s ends before its first record", entry->path);
		if (!stored_reader_outcome(reader).is_damaged)
			vector_push(&collection->removable, entry->path);
	}
	return NULL;
}

static struct error *fetch_all(struct collection *collection)
{
	vector_for_each (entry, &collection->entries) {
		if (entry->is_file) {
			TRY(fetch_file(collection, entry));
		} else if (!entry->pid) {
			log_warning("this recording was cut off, as by kill -9 or a power cut:\n%s",
				    entry->command_line);
			vector_push(&collection->removable, entry->path);
		}
	}
	return NULL;
}

static struct error *refuse_answer(void *context UNUSED, struct bytes answer UNUSED)
{
	return error_new("the agent sent data that was not asked for");
}

static struct error *remove_fetched(const struct collection *collection)
{
	const string_list *paths = &collection->removable;

	for (size_t done = 0; done < paths->count; done += REMOVALS_PER_SESSION) {
		size_t count = MIN(paths->count - done, REMOVALS_PER_SESSION);

		TRY(ask_store(collection, STORE_REMOVE,
			      (string_list){ paths->items + done, count, count },
			      (struct session_sink){ .write = refuse_answer }));
	}
	return NULL;
}

static struct error *explain_nothing(const struct collection *collection)
{
	const char *name = device_name(collection->device);

	vector_for_each (entry, &collection->entries) {
		if (entry->pid) {
			log_note(
				"the recording on %s has stored nothing yet. --stop ends it with a capture",
				name);
			return NULL;
		}
	}
	return error_advise(error_new("there is no recording to fetch from %s", name),
			    "`perfrig record --detach` starts one. Collect it as the same user, "
			    "with the same --sudo and --store.");
}

static size_t count_files(const struct collection *collection)
{
	size_t count = 0;

	vector_for_each (entry, &collection->entries)
		count += entry->is_file;
	return count;
}

static void collection_release(struct collection *collection)
{
	device_destroy(collection->device);
	arena_release(&collection->storage);
	vector_release(&collection->entries);
	vector_release(&collection->removable);
}

struct error *detached_collect(const struct collect_options *given)
{
	struct collect_options options = *given;
	CLEANUP(collection_release) struct collection collection = { .options = &options };
	bool is_piped = !options.only_lists && recording_files_is_standard_output(options.path);

	if (is_piped)
		options.path = "-";
	TRY(device_open(&options.device, &collection.device));
	TRY(ask_store(&collection, options.stops ? STORE_STOP : STORE_LIST, (string_list){ 0 },
		      (struct session_sink){ .write = take_entry, .context = &collection }));
	vector_sort(&collection.entries, compare_entries);
	if (is_piped && count_files(&collection) > 1)
		return error_usage("there are %zu recordings, and each needs a file of its own",
				   count_files(&collection));
	if (!is_piped && (collection.entries.count || options.only_lists))
		TRY(print_entries(&collection));
	if (options.only_lists)
		return NULL;
	struct error *error = fetch_all(&collection);

	if (error)
		return error_advise(error,
				    "%s%sNothing was removed from the device. Run collect again.",
				    error->advice ?: "", error->advice ? "\n" : "");
	if (!options.keeps)
		TRY(remove_fetched(&collection));
	if (collection.unreadable_count)
		return error_new("%" PRIu64
				 " of the files could not be read, and stay on the device",
				 collection.unreadable_count);
	return collection.fetched_count ? NULL : explain_nothing(&collection);
}
