/* Whole files and directories. Errors name the path. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* These append until the end of the input, and fail past `max_size` bytes. */
MUST_CHECK struct error *file_read(const char *path, size_t max_size, struct buffer *contents);
MUST_CHECK struct error *fd_read_all(int fd, const char *name, size_t max_size,
				     struct buffer *contents);
MUST_CHECK struct error *fd_write_all(int fd, const char *name, const void *data, size_t size);

/* Maps a regular file for reading. Anything else is refused without blocking. */
MUST_CHECK struct error *file_map(const char *path, struct bytes *mapping);
void file_unmap(struct bytes *mapping);
#define AUTO_MAPPING CLEANUP(file_unmap) struct bytes

/* Fails if a recorder holds the file's lock, as it does while it writes. */
MUST_CHECK struct error *file_check_unlocked(const char *path);
/* That failure. */
NEVER_NULL struct error *file_in_use(const char *path);

/* Like mkdir -p. */
MUST_CHECK struct error *directory_create(const char *path, mode_t mode);

/* A file that came with perfrig, such as "libexec/perfrig/NAME", in a build tree or installed. */
NEVER_NULL char *installed_path(const char *relative_path);
