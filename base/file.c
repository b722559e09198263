#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct error *fd_read_all(int fd, const char *name, size_t max_size, struct buffer *contents)
{
	enum {
		CHUNK_SIZE = 64 * 1024
	};
	size_t start = contents->size;

	for (;;) {
		size_t size = contents->size;
		ssize_t got = read(fd, buffer_extend(contents, CHUNK_SIZE), CHUNK_SIZE);

		buffer_truncate(contents, size + MAX(got, 0));
		if (got == 0)
			return NULL;
		if (got < 0 && errno != EINTR)
			return error_system(errno, "cannot read %s", name);
		if (contents->size - start > max_size)
			return error_new("%s is over the limit of %zu bytes", name, max_size);
	}
}

struct error *file_read(const char *path, size_t max_size, struct buffer *contents)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return error_system(errno, "cannot open %s", path);
	return fd_read_all(fd, path, max_size, contents);
}

struct error *fd_write_all(int fd, const char *name, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = write(fd, (const char *)data + done, size - done);

		if (written < 0 && errno != EINTR)
			return error_system(errno, "cannot write %s", name);
		done += MAX(written, 0);
	}
	return NULL;
}

struct error *file_map(const char *path, struct bytes *mapping)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;

	*mapping = (struct bytes){ 0 };
	if (fd < 0 || fstat(fd, &status) != 0)
		return error_system(errno, "cannot open %s", path);
	if (!S_ISREG(status.st_mode))
		return error_new("%s is not a regular file", path);
	if ((uint64_t)status.st_size > SIZE_MAX / 2)
		return error_system(EFBIG, "cannot map %s", path);
	if (status.st_size == 0)
		return NULL;
	void *data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (data == MAP_FAILED)
		return error_system(errno, "cannot map %s", path);
	*mapping = (struct bytes){ data, status.st_size };
	return NULL;
}

void file_unmap(struct bytes *mapping)
{
	if (mapping->size)
		munmap((void *)mapping->data, mapping->size);
	*mapping = (struct bytes){ 0 };
}

struct error *file_in_use(const char *path)
{
	return error_advise(error_new("another perfrig is still recording to %s", path),
			    "Wait for it, or choose another place with -o FILE.");
}

struct error *file_check_unlocked(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)
		return file_in_use(path);
	return NULL;
}

struct error *directory_create(const char *path, mode_t mode)
{
	if (mkdir(path, mode) == 0 || errno == EEXIST)
		return NULL;
	if (errno == ENOENT) {
		AUTO_FREE char *copy = xstrdup(path);
		const char *parent = dirname(copy);

		if (strcmp(parent, path) != 0)
			TRY(directory_create(parent, mode));
		if (mkdir(path, mode) == 0 || errno == EEXIST)
			return NULL;
	}
	return error_system(errno, "cannot create %s", path);
}

char *installed_path(const char *relative_path)
{
	char program[PATH_MAX] = "";

	if (readlink("/proc/self/exe", program, sizeof(program) - 1) < 0)
		return xstrdup(relative_path);
	return xasprintf("%s/%s", dirname(dirname(program)), relative_path);
}
