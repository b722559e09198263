/* What a device sends: frames, packed samples, the records that the writer takes from them, and
 * notes. */
#include "fuzz.h"

#include <unistd.h>

#include "../../record/session/receiver.h"
#include "perfdata/read/notes.h"
#include "perfdata/wire/writer_fields.h"
#include "perfdata/write/writer.h"

static struct error *write_records(void *writer, struct bytes records)
{
	return writer_write(writer, records);
}

static void ignore_output(void *context UNUSED, struct bytes text UNUSED)
{
}

static void receive(struct bytes stream, const char *path, int zstd_level)
{
	const struct session_options options = { .is_quiet = true,
						 .command_output = ignore_output };
	AUTO(writer) *writer = NULL;
	AUTO(error) *error = writer_open(path, zstd_level, &writer);
	CLEANUP(receiver_release)
	struct receiver receiver = { .device_name = "fuzz",
				     .options = &options,
				     .sink = { write_records, .context = writer } };

	if (error)
		abort();
	error = receiver_feed(&receiver, stream);
	if (!error)
		error = receiver.status.has_ended ? writer_finish(writer)
						  : receiver_break_off(&receiver, "ended");
}

/* A fuzzer cannot guess checksums, so the input is also read as a kind, a u16 size and a payload.
 */
static void receive_framed(struct bytes input)
{
	AUTO_FREE char *path = xasprintf("/tmp/perfrig-stream-fuzz-%d", getpid());
	struct cursor cursor = cursor_over(input, false);
	AUTO_BUFFER stream = { 0 };

	while (cursor.left) {
		uint8_t kind = cursor_u8(&cursor);

		stream_put_frame(&stream, kind, cursor_bytes(&cursor, cursor_u16(&cursor)));
	}
	receive(buffer_bytes(&stream), path, input.size % 4 == 0);
	unlink(path);
}

/* Frames of a u16 size and a payload, without the writer, which would refuse most of what comes. */
static void unpack(struct bytes input)
{
	CLEANUP(unpacker_release) struct unpacker unpacker = { 0 };
	struct cursor cursor = cursor_over(input, false);

	while (unpacker_read(&unpacker, cursor_bytes(&cursor, cursor_u16(&cursor))))
		if (unpacker.records.size > PACKING_MAX_UNPACKED_SIZE)
			abort();
}

/* Samples of a u8 tid, a u16 address, a u8 count of words and the words must come back the same. */
static void pack_and_unpack(struct bytes input)
{
	CLEANUP(packer_release) struct packer packer = { 0 };
	CLEANUP(unpacker_release) struct unpacker unpacker = { 0 };
	struct cursor cursor = cursor_over(input, false);

	while (cursor.left) {
		uint32_t tid = cursor_u8(&cursor);
		uint64_t runtime_addr = cursor_u16(&cursor);
		struct bytes sample = cursor_array(&cursor, cursor_u8(&cursor), sizeof(uint64_t));

		if (!sample.size)
			continue;
		packer_add_sample(&packer, sample, tid, runtime_addr);
		if (!unpacker_read(&unpacker, buffer_bytes(&packer.payload)) ||
		    unpacker.records.size != sample.size ||
		    memcmp(unpacker.records.data, sample.data, sample.size) != 0)
			abort();
		packer_start_frame(&packer);
	}
}

static void read_notes(struct bytes notes)
{
	AUTO(note_reader) *reader = note_reader_create();
	struct event_source source = { 0 };
	struct recording_info info = { .sources = { &source, 1, 1 } };
	struct recording_health health = { 0 };
	AUTO_BUFFER payload = { 0 };
	struct event event;

	buffer_append_string(&payload, "perfrig\1");
	put_u32(fields_little_endian(&payload), checksum_of(notes));
	buffer_append(&payload, notes.data, notes.size);
	note_reader_feed(reader, buffer_bytes(&payload));
	while (note_reader_next(reader, &info, &health, &event) == NOTE_EVENT)
		if (event.kind == EVENT_CONTENTS)
			checksum_of(event.contents.contents);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes input = { data, size };

	receive(input, "/dev/null", 0);
	receive_framed(input);
	unpack(input);
	pack_and_unpack(input);
	read_notes(input);
	return 0;
}
