/*
 * Turns pipe-mode perf.data into a file that is a valid recording after every write. Features come
 * last, so a file without any was never finished.
 */
#pragma once

#include "base/error.h"

struct writer;

/*
 * Fails if `path` cannot be written, or if another recorder is writing it. An older recording stays
 * there until records are stored, and is then renamed. "-", a pipe or a device gets pipe mode.
 * `zstd_level` of 0 is no compression.
 */
MUST_CHECK struct error *writer_open(const char *path, int zstd_level, struct writer **writer);
/* Takes whole records. The first call starts with the magic, which sets the byte order. */
MUST_CHECK struct error *writer_write(struct writer *writer, struct bytes records);
MUST_CHECK struct error *writer_finish(struct writer *writer);
/* It is 0 until the recording is at its path. */
uint64_t writer_size(const struct writer *writer);

void writer_destroy(struct writer *writer);
DEFINE_AUTO(writer)
