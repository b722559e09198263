/* Appends frames to a stored file. It asks before each write how much room is left. */
#include "store_writer.h"

#include <errno.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "memory_budget.h"
#include "perfdata/wire/writer_fields.h"

/* With the agent's tenth of a second between rounds, this leaves half a second for the disk. */
#define SYNC_INTERVAL_NS (400 * NS_PER_MS)

enum {
	/* This part of a file system stays free, within these bounds. */
	RESERVE_DIVISOR = 20,
	SMALLEST_RESERVE = 256 << 10,
	LARGEST_RESERVE = 256 << 20,
	/* In RAM, a recording takes at most this part of the spare memory. */
	RAM_DIVISOR = 4,
	MARGIN_DIVISOR = 4,
	LARGEST_MARGIN = 2 << 20,
	SMALLEST_ROOM = 32 << 10,
	/* Kept for the warning that says why a file ends. */
	LAST_WORDS_SIZE = 1024,
};

static uint64_t less(uint64_t amount, uint64_t part)
{
	return amount - MIN(amount, part);
}

static uint64_t room_on_file_system(const struct store *store)
{
	struct statvfs status;

	if (fstatvfs(store->fd, &status) != 0)
		return 0;
	/* ramfs has no size. */
	if (!status.f_blocks && store->medium != MEDIUM_DISK)
		return UINT64_MAX;
	uint64_t reserve = (uint64_t)status.f_blocks * status.f_frsize / RESERVE_DIVISOR;

	return less((uint64_t)status.f_bavail * status.f_frsize,
		    MAX(MIN(reserve, LARGEST_RESERVE), SMALLEST_RESERVE));
}

uint64_t store_writer_room(const struct store_writer *writer)
{
	return MIN(less(writer->limit, writer->used), room_on_file_system(&writer->store));
}

static char *describe_shortage(const struct store_writer *writer)
{
	if (room_on_file_system(&writer->store) < less(writer->limit, writer->used))
		return xasprintf("the file system of %s is nearly full", writer->store.path);
	return xasprintf("%s has reached its limit of %.1f MB", writer->store.path,
			 (double)writer->limit / (1 << 20));
}

static char *running_name(const struct store_writer *writer)
{
	return xasprintf("%s" STORE_RUNNING_EXTENSION, writer->id);
}

static char *file_name(const struct store_writer *writer)
{
	return xasprintf("%s-%03" PRIu32 STORED_EXTENSION, writer->id, writer->file_count);
}

struct error *store_writer_open(struct store_writer *writer, const struct request *request,
				const char *command_line)
{
	*writer = (struct store_writer){ .running_fd = -1,
					 .fd = -1,
					 .limit = request->max_size ?: REQUEST_DEFAULT_MAX_SIZE };
	TRY(store_create(request->store, &writer->store));
	struct store_use use = store_measure(&writer->store);

	writer->used = use.bytes;
	if (writer->store.medium != MEDIUM_DISK)
		writer->limit =
			MIN(writer->limit, use.bytes + memory_state_read().spare / RAM_DIVISOR);
	uint64_t room = store_writer_room(writer);

	writer->margin = MIN(room / MARGIN_DIVISOR, LARGEST_MARGIN);
	if (room < SMALLEST_ROOM) {
		AUTO_FREE char *shortage = describe_shortage(writer);

		return error_advise(
			error_new("cannot record: %s", shortage),
			"Fetch what is there with `perfrig collect`, or change --max-size or --store.");
	}
	/* The second part keeps a name from coming back once the store has been emptied. */
	writer->id = xasprintf("%04" PRIu32 "-%08" PRIx32, use.last_serial + 1,
			       (uint32_t)clock_ns(CLOCK_REALTIME));
	AUTO_FREE char *name = running_name(writer);

	TRY(store_add_file(&writer->store, name, &writer->running_fd));
	TRY(fd_write_all(writer->running_fd, name, command_line, strlen(command_line) + 1));
	writer->used += strlen(command_line) + 1;
	return fdatasync(writer->running_fd) ? error_system(errno, "cannot write %s", name) : NULL;
}

static void give_up(struct store_writer *writer, struct error *error)
{
	if (!error)
		return;
	writer->is_full = true;
	writer->stop_reason = writer->stop_reason ?: xstrdup(error->message);
	error_destroy(error);
}

static void put_file_start(struct buffer *bytes)
{
	buffer_append_string(bytes, STORED_MAGIC);
	put_u32(fields_little_endian(bytes), STORED_VERSION);
}

void store_writer_start_file(struct store_writer *writer)
{
	store_writer_end_file(writer);
	writer->used = store_measure(&writer->store).bytes;
	if (writer->is_full)
		return;
	writer->file_count++;
	AUTO_FREE char *name = file_name(writer);

	give_up(writer, store_add_file(&writer->store, name, &writer->fd));
	writer->has_lost_file |= writer->fd < 0;
	put_file_start(&writer->unwritten);
}

void store_writer_put(struct store_writer *writer, enum frame_kind kind, struct bytes payload)
{
	if (writer->fd >= 0 && !writer->is_full)
		stream_put_frame(&writer->unwritten, kind, payload);
}

/* Each frame ends in the only line feed that it has. */
static void cut_to_whole_frames(struct buffer *frames, size_t size)
{
	const char *last = memrchr(frames->data, '\n', size);

	buffer_truncate(frames, last ? last + 1 - frames->data : 0);
}

static void keep_within_room(struct store_writer *writer)
{
	uint64_t room = less(store_writer_room(writer), LAST_WORDS_SIZE);
	struct buffer *frames = &writer->unwritten;

	if (less(room, frames->size) >= writer->margin)
		return;
	writer->is_full = frames->size > room;
	if (writer->is_full)
		cut_to_whole_frames(frames, room);
	if (writer->stop_reason)
		return;
	writer->stop_reason = describe_shortage(writer);
	AUTO_FREE char *warning =
		xasprintf("the recording was ended early, because %.300s", writer->stop_reason);

	/* A capture that found no room at all still leaves the reason. */
	if (!frames->size && lseek(writer->fd, 0, SEEK_CUR) == 0)
		put_file_start(frames);
	stream_put_frame(frames, FRAME_WARNING,
			 (struct bytes){ (const uint8_t *)warning, strlen(warning) });
}

static void write_frames(struct store_writer *writer)
{
	struct buffer *frames = &writer->unwritten;

	if (frames->size && !writer->is_full) {
		keep_within_room(writer);
		give_up(writer,
			fd_write_all(writer->fd, writer->store.path, frames->data, frames->size));
		writer->used += frames->size;
		writer->sync_ns = writer->sync_ns ?: monotonic_ns() + SYNC_INTERVAL_NS;
	}
	buffer_truncate(frames, 0);
}

static void sync_file(struct store_writer *writer)
{
	if (fdatasync(writer->fd) != 0)
		give_up(writer, error_system(errno, "cannot write %s", writer->store.path));
	writer->sync_ns = 0;
	/* Other recordings add to the store, and `collect` takes from it. */
	writer->used = store_measure(&writer->store).bytes;
}

void store_writer_flush(struct store_writer *writer)
{
	write_frames(writer);
	if (writer->sync_ns && monotonic_ns() >= writer->sync_ns)
		sync_file(writer);
}

void store_writer_discard(struct store_writer *writer)
{
	if (writer->fd < 0)
		return;
	AUTO_FREE char *name = file_name(writer);

	unlinkat(writer->store.fd, name, 0);
	close(take_fd(&writer->fd));
	buffer_truncate(&writer->unwritten, 0);
	writer->sync_ns = 0;
}

void store_writer_end_file(struct store_writer *writer)
{
	write_frames(writer);
	if (writer->fd >= 0 && lseek(writer->fd, 0, SEEK_CUR) == 0) {
		store_writer_discard(writer);
		writer->has_lost_file = true;
	}
	if (writer->fd < 0)
		return;
	sync_file(writer);
	close(take_fd(&writer->fd));
}

void store_writer_close(struct store_writer *writer)
{
	if (writer->id && writer->running_fd >= 0) {
		AUTO_FREE char *name = running_name(writer);

		store_writer_end_file(writer);
		/* Where not even the reason could be written, this file shows an interruption. */
		if (!writer->has_lost_file)
			unlinkat(writer->store.fd, name, 0);
		fsync(writer->store.fd);
		close(writer->running_fd);
	}
	store_release(&writer->store);
	buffer_release(&writer->unwritten);
	free(writer->id);
	free(writer->stop_reason);
}
