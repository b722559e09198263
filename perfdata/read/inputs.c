/* Opens a recording's files, and reads their header. */
#include "inputs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "file_header.h"

#define MAX_DATA_FILES 4096

static void add_file(struct inputs *inputs, struct window window, bool is_pipe_mode)
{
	struct metadata *metadata = inputs->metadata;
	struct framer framer = { .window = window,
				 .sources = &metadata->sources,
				 .big_endian = metadata->info.big_endian,
				 .is_pipe_mode = is_pipe_mode };

	framer.window.pool = &inputs->pool;
	vector_push(&inputs->files, input_file_create(framer, &metadata->health));
}

static void add_section(struct inputs *inputs, int *fd, struct file_section data, bool is_pipe_mode)
{
	struct window window = { .fd = take_fd(fd),
				 .is_seekable = true,
				 .offset = data.offset,
				 .end_offset = data.offset + data.size };

	inputs->total_bytes += data.size;
	add_file(inputs, window, is_pipe_mode);
}

/* An ordinary file keeps its names at its end, so one that comes through a pipe is stored first. */
static struct error *spool(int *fd, struct bytes start, uint64_t *size)
{
	const char *directory = getenv("TMPDIR");
	AUTO_FREE char *path =
		xasprintf("%s/perfrig-XXXXXX", directory && *directory ? directory : "/tmp");
	AUTO_CLOSE int source = take_fd(fd);
	uint8_t block[64 << 10];

	*fd = mkostemp(path, O_CLOEXEC);
	if (*fd < 0 || unlink(path) != 0)
		return error_system(errno, "cannot create %s", path);
	*size = 0;
	for (struct bytes bytes = start; bytes.size;) {
		TRY(fd_write_all(*fd, path, bytes.data, bytes.size));
		*size += bytes.size;

		ssize_t got = TEMP_FAILURE_RETRY(read(source, block, sizeof(block)));

		if (got < 0)
			return error_system(errno, "reading failed");
		bytes = (struct bytes){ block, got };
	}
	return NULL;
}

static struct error *read_start(int fd, struct buffer *start)
{
	uint8_t bytes[FILE_START_SIZE];

	for (ssize_t got = 1; got && start->size < sizeof(bytes);) {
		got = TEMP_FAILURE_RETRY(read(fd, bytes, sizeof(bytes) - start->size));
		if (got < 0)
			return error_system(errno, "reading failed");
		buffer_append(start, bytes, got);
	}
	return NULL;
}

static size_t supply_stored(void *context, void *into, size_t size)
{
	struct inputs *inputs = context;

	size = stored_input_read(&inputs->stored, into, size);
	inputs->files.items[0]->outer.window.has_ended = !size;
	return size;
}

static struct error *open_stored(struct inputs *inputs, int *fd, struct buffer *start)
{
	bool is_pipe_mode = false;

	TRY(stored_input_open(&inputs->stored, *fd, start));
	TRY(file_start_read(buffer_bytes(start), inputs->metadata, &is_pipe_mode));
	if (!is_pipe_mode)
		return error_new("its header is malformed");
	add_file(inputs,
		 (struct window){ .supply = supply_stored, .context = inputs, .fd = take_fd(fd) },
		 true);
	return NULL;
}

static struct error *open_first_file(struct inputs *inputs, int *fd)
{
	AUTO_BUFFER start = { 0 };
	struct file_section data;
	struct stat status;
	bool is_pipe_mode = false;

	if (fstat(*fd, &status) != 0)
		return error_system(errno, "reading failed");
	if (isatty(*fd))
		return error_advise(error_new("it is a terminal"),
				    "Pipe a recording in, or name one with -i FILE.");

	bool is_seekable = S_ISREG(status.st_mode) && lseek(*fd, 0, SEEK_CUR) == 0;
	uint64_t size = MAX(status.st_size, FILE_START_SIZE);

	TRY(read_start(*fd, &start));
	if (stored_file_starts_with(buffer_bytes(&start)))
		return open_stored(inputs, fd, &start);
	TRY(file_start_read(buffer_bytes(&start), inputs->metadata, &is_pipe_mode));
	if (is_pipe_mode && !is_seekable) {
		add_file(inputs, (struct window){ .fd = take_fd(fd) }, true);
		return NULL;
	}
	if (!is_seekable)
		TRY(spool(fd, buffer_bytes(&start), &size));
	data = (struct file_section){ FILE_START_SIZE, size - FILE_START_SIZE };
	if (!is_pipe_mode)
		TRY(file_header_read(*fd, size, inputs->metadata, &data));
	add_section(inputs, fd, data, is_pipe_mode);
	return NULL;
}

static int compare_names(const struct dirent **a, const struct dirent **b)
{
	return strverscmp((*a)->d_name, (*b)->d_name);
}

static int is_data_file(const struct dirent *entry)
{
	const char *number = text_after(entry->d_name, "data.");

	return number && *number && !number[strspn(number, "0123456789")];
}

static struct error *open_data_file(struct inputs *inputs, const char *directory, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s", directory, name);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) != 0)
		return error_system(errno, "cannot open %s", name);
	if (!S_ISREG(status.st_mode))
		return error_new("%s is not a regular file", name);
	add_section(inputs, &fd, (struct file_section){ 0, status.st_size }, false);
	return NULL;
}

/* Each of perf's threads writes bare records to a file of its own, numbered from 0. */
static struct error *open_data_files(struct inputs *inputs, const char *directory)
{
	struct metadata *metadata = inputs->metadata;
	AUTO_FREE struct dirent **entries = NULL;
	int count = scandir(directory, &entries, is_data_file, compare_names);
	struct error *error = NULL;

	if (count < 0)
		return error_system(errno, "cannot list %s", directory);
	if (count > MAX_DATA_FILES)
		error = error_new("it has more than %d data files", MAX_DATA_FILES);
	for (int i = 0; i < count; i++) {
		AUTO_FREE struct dirent *entry = entries[i];
		AUTO_FREE char *expected = xasprintf("data.%d", i);

		metadata->health.is_cut |= strcmp(entry->d_name, expected) != 0;
		if (!error)
			error = open_data_file(inputs, directory, entry->d_name);
	}
	metadata->health.is_cut |= metadata->has_data_files && !count;
	return error;
}

static struct error *open_directory(struct inputs *inputs, int directory_fd, const char *path)
{
	AUTO_CLOSE int fd = openat(directory_fd, "data", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;

	if (fd < 0 && errno != ENOENT)
		return error_system(errno, "cannot open its file 'data'");
	if (fd < 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
		return error_advise(
			error_new("it is a directory, and not one from `perf record --threads`"),
			"Name the recording itself, such as perf.data.");
	TRY(open_first_file(inputs, &fd));
	return open_data_files(inputs, path);
}

struct error *inputs_open(struct inputs *inputs, const char *path)
{
	bool is_standard_input = strcmp(path, "-") == 0;
	AUTO_CLOSE int fd = is_standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
					      : open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) != 0) {
		struct error *error = error_new("%s", strerror(errno));

		error->errnum = errno;
		return error_advise(
			error, "Name a recording with -i FILE, or make one with `perfrig record`.");
	}
	if (S_ISDIR(status.st_mode))
		return open_directory(inputs, fd, path);
	TRY(open_first_file(inputs, &fd));
	if (!inputs->metadata->has_data_files)
		return NULL;
	if (is_standard_input)
		return error_advise(error_new("it is only the header of a directory's recording"),
				    "Name the directory with -i.");

	AUTO_FREE char *copy = xstrdup(path);

	return open_data_files(inputs, dirname(copy));
}

void inputs_feed(struct inputs *inputs, struct bytes bytes)
{
	if (inputs->fed_taken > inputs->fed.size / 2) {
		buffer_drop_front(&inputs->fed, inputs->fed_taken);
		inputs->fed_taken = 0;
	}
	buffer_append(&inputs->fed, bytes.data, bytes.size);
}

static size_t supply_fed(void *context, void *into, size_t size)
{
	struct inputs *inputs = context;

	size = MIN(size, inputs->fed.size - inputs->fed_taken);
	memcpy(into, inputs->fed.data + inputs->fed_taken, size);
	inputs->fed_taken += size;
	inputs->files.items[0]->outer.window.has_ended = !size && inputs->feed_has_ended;
	return size;
}

struct error *inputs_open_fed(struct inputs *inputs)
{
	bool is_pipe_mode = false;

	if (inputs->fed.size < FILE_START_SIZE && !inputs->feed_has_ended)
		return NULL;
	TRY(file_start_read(buffer_bytes(&inputs->fed), inputs->metadata, &is_pipe_mode));
	if (!is_pipe_mode)
		return error_new("it is not in pipe mode");
	inputs->fed_taken = FILE_START_SIZE;
	add_file(inputs, (struct window){ .supply = supply_fed, .context = inputs, .fd = -1 },
		 true);
	return NULL;
}

uint64_t inputs_unread_bytes(const struct inputs *inputs)
{
	uint64_t bytes = 0;

	vector_for_each (input, &inputs->files) {
		const struct window *window = &(*input)->outer.window;

		bytes += window->end_offset - window->offset + window->left;
	}
	return bytes;
}

void inputs_release(struct inputs *inputs)
{
	vector_for_each (input, &inputs->files)
		input_file_destroy(*input);
	vector_release(&inputs->files);
	chunk_pool_release(&inputs->pool);
	stored_input_release(&inputs->stored);
	buffer_release(&inputs->fed);
}
