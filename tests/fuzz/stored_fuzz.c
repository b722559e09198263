/* The file of a detached recording, read as by `-i`. */
#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "perfdata/read/recording.h"
#include "perfdata/wire/stored.h"
#include "perfdata/wire/stream.h"
#include "perfdata/wire/writer_fields.h"

static void read_file(struct bytes contents)
{
	AUTO_CLOSE int fd = memfd_create("stored", MFD_CLOEXEC);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	AUTO(recording) *recording = NULL;
	AUTO(error) *error = fd_write_all(fd, path, contents.data, contents.size);
	const struct event *event;

	if (error)
		abort();
	if ((error = recording_open(path, &recording)))
		return;
	while (!(error = recording_next(recording, &event)) && event)
		;
	recording_warn(recording);
}

/* A fuzzer cannot guess checksums, so this gives each frame of the input the right one. */
static void mend_frames(struct bytes input, struct buffer *file)
{
	enum {
		START_MARK = 0xf8,
		END_MARK = 0xf9,
		ESCAPE_MARK = 0xfa,
		ESCAPE_FLIP = 0x40,
		KIND_AND_CHECKSUM_SIZE = 5,
	};
	struct cursor cursor = cursor_over(input, false);
	AUTO_BUFFER frame = { 0 };

	buffer_append_string(file, STORED_MAGIC);
	put_u32(fields_little_endian(file), STORED_VERSION);
	while (cursor.left) {
		uint8_t byte = cursor_u8(&cursor);
		struct bytes kept = buffer_bytes(&frame);

		if (byte == END_MARK && kept.size >= KIND_AND_CHECKSUM_SIZE)
			stream_put_frame(file, kept.data[0],
					 (struct bytes){ kept.data + 1,
							 kept.size - KIND_AND_CHECKSUM_SIZE });
		if (byte == START_MARK || byte == END_MARK)
			buffer_truncate(&frame, 0);
		else
			put_u8(fields_little_endian(&frame),
			       byte == ESCAPE_MARK ? cursor_u8(&cursor) ^ ESCAPE_FLIP : byte);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes input = { data, size };
	AUTO_BUFFER mended = { 0 };

	read_file(input);
	mend_frames(input, &mended);
	read_file(buffer_bytes(&mended));
	return 0;
}
