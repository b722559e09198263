/* The locking and renaming around a new recording. */
#include "destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interim.h"
#include "base/log.h"
#include "perfdata/wire/writer_fields.h"

/* Whether this process now holds the file that is at `path`. Some file systems have no locks. */
static bool lock(int fd, const char *path)
{
	struct stat held, named;

	return (flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
	       fstat(fd, &held) == 0 && lstat(path, &named) == 0 && held.st_ino == named.st_ino;
}

static void remove_if_abandoned(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

	if (fd >= 0 && lock(fd, path))
		unlink(path);
}

struct error *destination_claim(struct destination *destination, const char *path, int *fd)
{
	AUTO_FREE char *interim_path = xasprintf("%s.starting", path);

	remove_if_abandoned(interim_path);
	*fd = open(interim_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (*fd < 0 && errno != EEXIST)
		return error_advise(error_system(errno, "cannot create '%s'", path),
				    "Choose another place with -o FILE.");
	if (*fd < 0 && access(interim_path, R_OK) != 0)
		return error_advise(
			error_new("cannot create '%s': %s is in the way", path, interim_path),
			"Remove it, or choose another place with -o FILE.");
	if (*fd < 0 || !lock(*fd, interim_path))
		return file_in_use(path);
	destination->interim_path = TAKE(interim_path);
	interim_watch(destination->interim_path);
	return file_check_unlocked(path);
}

/* A recording gets its features last. Any other kind of file counts as finished. */
static bool is_unfinished(const char *path)
{
	struct {
		uint64_t magic, sizes_and_sections[8], features;
	} header = { 0 };
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	ssize_t size = read(fd, &header, sizeof(header));

	return size == 0 || (!header.features && (header.magic == WRITER_MAGIC ||
						  __builtin_bswap64(header.magic) == WRITER_MAGIC));
}

static struct error *keep_last(const char *path)
{
	AUTO_FREE char *old_path = xasprintf("%s.old", path);
	bool spares_old =
		is_unfinished(path) && access(old_path, F_OK) == 0 && !is_unfinished(old_path);
	AUTO_FREE char *kept_path = xasprintf("%s.%s", path, spares_old ? "unfinished" : "old");

	if (rename(path, kept_path) != 0 && errno != ENOENT)
		return error_system(errno, "cannot keep the last recording as %s", kept_path);
	if (spares_old)
		log_note("the last recording is now %s, and the last finished one is still %s",
			 kept_path, old_path);
	return NULL;
}

struct error *destination_take_path(struct destination *destination, const char *path)
{
	TRY(keep_last(path));
	if (rename(destination->interim_path, path) != 0)
		return error_system(errno, "cannot create %s", path);
	interim_forget(destination->interim_path);
	free(TAKE(destination->interim_path));
	return NULL;
}

void destination_release(struct destination *destination)
{
	if (!destination->interim_path)
		return;
	interim_forget(destination->interim_path);
	unlink(destination->interim_path);
	free(TAKE(destination->interim_path));
}
