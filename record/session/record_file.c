/* Joins a session to a writer, and sums up the result for the user. */
#include "record/session/record_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "perfdata/write/writer.h"

static struct error *write_records(void *writer, struct bytes records)
{
	return writer_write(writer, records);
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

/* Taken for a file, /dev/stdout would be renamed to .old, or get the command's output too. */
static bool is_standard_output(const char *path)
{
	struct stat named, ours;

	return stat(path, &named) == 0 && fstat(STDOUT_FILENO, &ours) == 0 &&
	       named.st_dev == ours.st_dev && named.st_ino == ours.st_ino &&
	       (!S_ISCHR(ours.st_mode) || isatty(STDOUT_FILENO));
}

struct error *record_to_file(const struct device_options *device_options,
			     const struct session_options *given, const char *path, int zstd_level)
{
	struct session_options options = *given;
	AUTO(writer) *writer = NULL;
	AUTO(device) *device = NULL;
	AUTO(session) *session = NULL;

	if (is_standard_output(path))
		path = "-";
	options.keeps_stdout = strcmp(path, "-") == 0;
	TRY(writer_open(path, zstd_level, &writer));
	TRY(device_open(device_options, &device));
	TRY(session_start(device, &options, (struct session_sink){ write_records, writer },
			  &session));
	struct error *error = session_run(session);

	if (error && writer_size(writer) && !error->advice && !options.keeps_stdout)
		return error_advise(error, "%s keeps what was recorded until then.", path);
	TRY(error);
	TRY(writer_finish(writer));
	summarise(&options, session_status(session), path, writer_size(writer));
	return NULL;
}
