/* Unpacks a stored file as it is read, a frame at a time. */
#include "stored_input.h"

#include <errno.h>
#include <unistd.h>

#include "file_header.h"

enum {
	BLOCK_SIZE = 64 << 10
};

static struct error *refill(struct stored_input *input)
{
	if (input->unread.size)
		return stored_reader_next(input->reader, &input->unread, &input->records);
	buffer_truncate(&input->block, 0);
	uint8_t *block = buffer_extend(&input->block, BLOCK_SIZE);
	ssize_t got = TEMP_FAILURE_RETRY(read(input->fd, block, BLOCK_SIZE));

	if (got < 0)
		return error_system(errno, "reading failed");
	input->unread = (struct bytes){ block, got };
	input->has_ended = !got;
	if (input->has_ended)
		input->records = stored_reader_end(input->reader);
	return NULL;
}

size_t stored_input_read(struct stored_input *input, void *into, size_t size)
{
	while (!input->records.size && !input->has_ended) {
		input->failure = refill(input);
		input->has_ended |= input->failure != NULL;
	}
	size = MIN(size, input->records.size);
	if (size) {
		memcpy(into, input->records.data, size);
		input->records.data += size;
		input->records.size -= size;
	}
	return size;
}

struct error *stored_input_open(struct stored_input *input, int fd, struct buffer *start)
{
	*input = (struct stored_input){ .reader = stored_reader_create(), .fd = fd };
	buffer_append(&input->block, start->data, start->size);
	input->unread = buffer_bytes(&input->block);
	buffer_truncate(start, 0);
	if (stored_input_read(input, buffer_extend(start, FILE_START_SIZE), FILE_START_SIZE))
		return NULL;
	return TAKE(input->failure) ?: error_new("it ends inside its header, before any sample");
}

void stored_input_release(struct stored_input *input)
{
	stored_reader_destroy(input->reader);
	buffer_release(&input->block);
	error_destroy(input->failure);
}
