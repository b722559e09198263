/* Reads the frames of a stored file, and notes where it was cut or damaged. */
#include "perfdata/read/stored_reader.h"

#include "base/log.h"
#include "base/vector.h"
#include "perfdata/wire/notes_writer.h"
#include "perfdata/wire/stored.h"
#include "perfdata/wire/stream.h"
#include "perfdata/wire/stream_packing.h"

enum {
	MAX_MESSAGE_BYTES = 256 << 10,
	MAX_MESSAGES = 4096,
};

struct message {
	uint8_t kind;
	char *text;
};

struct stored_reader {
	struct buffer start, last_records;
	struct stream_decoder decoder;
	struct unpacker unpacker;
	struct stored_outcome outcome;
	bool big_endian;
	uint64_t bytes_since_frame, damaged_bytes;
	VECTOR(struct message) messages;
	size_t message_bytes;
};

bool stored_file_starts_with(struct bytes start)
{
	return start.size >= STORED_MAGIC_SIZE &&
	       memcmp(start.data, STORED_MAGIC, STORED_MAGIC_SIZE) == 0;
}

struct stored_reader *stored_reader_create(void)
{
	return xcalloc(1, sizeof(struct stored_reader));
}

static struct error *take_start(struct stored_reader *reader, struct bytes *input)
{
	struct cursor rest = cursor_over(*input, false);
	struct bytes part =
		cursor_bytes(&rest, MIN(input->size, STORED_START_SIZE - reader->start.size));

	buffer_append(&reader->start, part.data, part.size);
	*input = (struct bytes){ rest.next, rest.left };
	if (reader->start.size < STORED_START_SIZE)
		return NULL;
	struct cursor start = cursor_over(buffer_bytes(&reader->start), false);

	if (!stored_file_starts_with(cursor_bytes(&start, STORED_MAGIC_SIZE)))
		return error_new("it is not a file of a detached recording");
	uint32_t version = cursor_u32(&start);

	if (version == STORED_VERSION)
		return NULL;
	return error_advise(error_new("it is a detached recording of version %" PRIu32 ", not %d",
				      version, STORED_VERSION),
			    "Read it with the perfrig that made it, or a later one.");
}

static void keep_message(struct stored_reader *reader, const struct stream_frame *frame)
{
	reader->message_bytes += frame->payload.size;
	if (reader->message_bytes <= MAX_MESSAGE_BYTES && reader->messages.count < MAX_MESSAGES)
		vector_push(
			&reader->messages,
			(struct message){ frame->kind, xstrndup((const char *)frame->payload.data,
								frame->payload.size) });
}

static struct error *take_header(struct stored_reader *reader, struct bytes header,
				 struct bytes *records)
{
	struct cursor fields = cursor_over(header, false);

	if (reader->outcome.has_recording || header.size < WRITER_PIPE_HEADER_SIZE)
		return error_new("its header is malformed");
	reader->big_endian = cursor_u64(&fields) != WRITER_MAGIC;
	reader->outcome.has_recording = true;
	*records = header;
	return NULL;
}

static struct error *take_frame(struct stored_reader *reader, const struct stream_frame *frame,
				struct bytes *records)
{
	bool has_records = frame->kind == FRAME_RECORDS || frame->kind == FRAME_PACKED_RECORDS;

	if (has_records && !reader->outcome.has_recording)
		return error_new("its header is damaged");
	switch (frame->kind) {
	case FRAME_HEADER:
		return take_header(reader, frame->payload, records);
	case FRAME_RECORDS:
		*records = frame->payload;
		break;
	case FRAME_PACKED_RECORDS:
		if (!unpacker_read(&reader->unpacker, frame->payload))
			return error_new("its samples are malformed");
		*records = buffer_bytes(&reader->unpacker.records);
		break;
	case FRAME_FRESH_PACKING:
		reader->unpacker.samples = 0;
		break;
	case FRAME_NOTE:
	case FRAME_WARNING:
	case FRAME_COMMAND_OUTPUT:
	case FRAME_COMMAND_ERRORS:
		keep_message(reader, frame);
		break;
	case FRAME_END:
		reader->outcome.is_whole = true;
		break;
	default:
		break;
	}
	return NULL;
}

/* Whatever a power cut leaves after the last intact frame is a cut, and not damage. */
static bool next_frame(struct stored_reader *reader, struct bytes *input,
		       struct stream_frame *frame)
{
	size_t size = input->size;
	bool is_found = stream_next_frame(&reader->decoder, input, frame);

	reader->bytes_since_frame += size - input->size;
	if (!is_found)
		return false;
	if (reader->decoder.damaged_frames || reader->decoder.stray_text.size)
		reader->damaged_bytes += reader->bytes_since_frame - frame->payload.size;
	reader->decoder.damaged_frames = reader->bytes_since_frame = 0;
	buffer_truncate(&reader->decoder.stray_text, 0);
	return true;
}

struct error *stored_reader_next(struct stored_reader *reader, struct bytes *input,
				 struct bytes *records)
{
	struct stream_frame frame;

	*records = (struct bytes){ 0 };
	if (reader->start.size < STORED_START_SIZE)
		TRY(take_start(reader, input));
	while (!records->size && !reader->outcome.is_whole && next_frame(reader, input, &frame))
		TRY(take_frame(reader, &frame, records));
	if (reader->outcome.is_whole)
		input->size = 0;
	return NULL;
}

struct stored_outcome stored_reader_outcome(const struct stored_reader *reader)
{
	struct stored_outcome outcome = reader->outcome;

	outcome.is_damaged = reader->damaged_bytes || reader->unpacker.missed_samples;
	return outcome;
}

struct bytes stored_reader_end(struct stored_reader *reader)
{
	struct stored_outcome outcome = stored_reader_outcome(reader);
	CLEANUP(note_writer_release)
	struct note_writer notes = { .records = { &reader->last_records, reader->big_endian } };

	if (!outcome.has_recording || (outcome.is_whole && !outcome.is_damaged))
		return (struct bytes){ 0 };
	if (!outcome.is_whole)
		note_number_fact(&notes, FACT_IS_CUT, true);
	if (outcome.is_damaged)
		note_number_fact(&notes, FACT_DAMAGED_BYTES, MAX(reader->damaged_bytes, 1));
	note_writer_end_round(&notes);
	return buffer_bytes(&reader->last_records);
}

void stored_reader_tell(const struct stored_reader *reader, bool in_full)
{
	AUTO_BUFFER printed = { 0 };

	vector_for_each (message, &reader->messages) {
		if (message->kind == FRAME_WARNING)
			log_warning("%s", message->text);
		else if (in_full && message->kind == FRAME_NOTE)
			log_note("%s", message->text);
		else if (in_full)
			buffer_append_string(&printed, message->text);
	}
	if (printed.size)
		log_note("the command printed:\n%.*s",
			 (int)printed.size - (printed.data[printed.size - 1] == '\n'),
			 printed.data);
}

void stored_reader_destroy(struct stored_reader *reader)
{
	if (!reader)
		return;
	buffer_release(&reader->start);
	buffer_release(&reader->last_records);
	stream_decoder_release(&reader->decoder);
	unpacker_release(&reader->unpacker);
	vector_for_each (message, &reader->messages)
		free(message->text);
	vector_release(&reader->messages);
	free(reader);
}
