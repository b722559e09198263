/* Names and writes the files of a session, and sums each up for the user. */
#include "record/session/recording_files.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "perfdata/write/writer.h"

struct recording_files {
	const struct session_options *options;
	const char *first_path;
	int zstd_level;
	char *path;
	struct writer *writer; /* NULL between captures */
	uint64_t count;
};

/* Taken for a file, /dev/stdout would be renamed to .old, or get the command's output too. */
bool recording_files_is_standard_output(const char *path)
{
	struct stat named, ours;

	return strcmp(path, "-") == 0 ||
	       (stat(path, &named) == 0 && fstat(STDOUT_FILENO, &ours) == 0 &&
		named.st_dev == ours.st_dev && named.st_ino == ours.st_ino &&
		(!S_ISCHR(ours.st_mode) || isatty(STDOUT_FILENO)));
}

char *recording_files_path(const char *path, uint64_t number)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
	const char *dot = strrchr(name, '.');
	const char *extension = dot && dot != name ? dot : name + strlen(name);

	if (number == 1)
		return xstrdup(path);
	return xasprintf("%.*s-%" PRIu64 "%s", (int)(extension - path), path, number, extension);
}

static struct error *open_next(struct recording_files *files)
{
	free(files->path);
	files->path = recording_files_path(files->first_path, ++files->count);
	return writer_open(files->path, files->zstd_level, &files->writer);
}

struct error *recording_files_open(const struct session_options *options, const char *path,
				   int zstd_level, struct recording_files **files)
{
	AUTO(recording_files) *opened = xcalloc(1, sizeof(*opened));

	*opened = (struct recording_files){ options, path, .zstd_level = zstd_level };
	TRY(open_next(opened));
	*files = TAKE(opened);
	return NULL;
}

static struct error *write_records(void *context, struct bytes records)
{
	struct recording_files *files = context;

	if (!files->writer)
		TRY(open_next(files));
	return writer_write(files->writer, records);
}

static void summarise(const struct session_options *options, const struct session_status *status,
		      const char *path, uint64_t size)
{
	if (status->lost_samples)
		log_warning(
			"%" PRIu64
			" samples (%.1f%%) were lost, because the link or the device was too slow.\n"
			"Lower the rate with -F%s, or enlarge the buffers with -m.",
			status->lost_samples,
			percent_of(status->lost_samples, status->samples + status->lost_samples),
			options->call_graph
				? ", shrink the stack copies with --call-graph auto,BYTES"
				: "");
	if (!status->samples)
		log_warning(
			"there are no samples: the target hardly ran, or the event never happened%s",
			options->request.off_cpu ? ""
						 : ".\n--off-cpu shows where its threads wait.");
	if (!options->is_quiet)
		log_note("recorded %" PRIu64 " samples in %.1f s to %s (%.1f MB)", status->samples,
			 (double)status->elapsed_ns / NS_PER_SECOND,
			 strcmp(path, "-") == 0 ? "standard output" : path, (double)size / 1e6);
}

static struct error *finish_file(void *context, const struct session_status *status)
{
	struct recording_files *files = context;
	AUTO(writer) *writer = TAKE(files->writer);

	if (!writer)
		return NULL;
	TRY(writer_finish(writer));
	summarise(files->options, status, files->path, writer_size(writer));
	return NULL;
}

struct session_sink recording_files_sink(struct recording_files *files)
{
	return (struct session_sink){ write_records, files, finish_file };
}

struct error *recording_files_finish(struct recording_files *files, struct error *error,
				     const struct session_status *status)
{
	if (error && files->writer && writer_size(files->writer) && !error->advice &&
	    strcmp(files->path, "-") != 0)
		return error_advise(error, "%s keeps what was recorded until then.", files->path);
	return error ?: finish_file(files, status);
}

void recording_files_destroy(struct recording_files *files)
{
	if (!files)
		return;
	writer_destroy(files->writer);
	free(files->path);
	free(files);
}
