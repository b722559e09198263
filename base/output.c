#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interim.h"

struct error *output_open(const char *path, struct output *output)
{
	struct stat old;

	*output = (struct output){ .stream = stdout };
	if (!path || strcmp(path, "-") == 0)
		return NULL;
	bool exists = stat(path, &old) == 0;
	/* A link stays a link: its target is what gets replaced. */
	output->path = realpath(path, NULL);
	if (!output->path)
		output->path = xstrdup(path);
	if (exists && !S_ISREG(old.st_mode)) {
		output->stream = fopen(path, "we");
	} else {
		TRY(file_check_unlocked(path));
		output->temporary_path = xasprintf("%s.%ld.part", output->path, (long)getpid());
		interim_watch(output->temporary_path);
		unlink(output->temporary_path);
		output->stream = fopen(output->temporary_path, "wxe");
		if (output->stream && exists && fchmod(fileno(output->stream), old.st_mode & 0777))
			return error_system(errno, "cannot keep the mode of %s", path);
	}
	return output->stream ? NULL : error_system(errno, "cannot write %s", path);
}

/* By now errno may tell of something else, so a failed stream is asked to write once more. */
static int flush_for_errnum(FILE *stream)
{
	if (ferror(stream))
		fputc('\n', stream);
	if (fflush(stream) != 0)
		return errno;
	return ferror(stream) ? EIO : 0;
}

struct error *output_flush_standard(void)
{
	int errnum = flush_for_errnum(stdout);

	return errnum && errnum != EPIPE ? error_system(errnum, "cannot write standard output")
					 : NULL;
}

struct error *output_commit(struct output *output)
{
	if (!output->path)
		return output_flush_standard();
	int errnum = flush_for_errnum(output->stream);

	if (errnum || fclose(TAKE(output->stream)) != 0 ||
	    (output->temporary_path && rename(output->temporary_path, output->path) != 0))
		return error_system(errnum ?: errno, "cannot write %s", output->path);
	interim_forget(output->temporary_path);
	free(TAKE(output->temporary_path));
	return NULL;
}

void output_release(struct output *output)
{
	if (output->stream && output->path)
		fclose(output->stream);
	if (output->temporary_path)
		unlink(output->temporary_path);
	interim_forget(output->temporary_path);
	free(output->temporary_path);
	free(output->path);
	*output = (struct output){ 0 };
}
