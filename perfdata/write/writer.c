/* Writes a recording's file, and keeps its header true as the file grows. */
#include "perfdata/write/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"
#include "destination.h"
#include "perfdata/wire/writer_fields.h"

enum {
	FILE_HEADER_SIZE = 104,
	SECTION_SIZE = 16,
	MAX_HEADER_BYTES = 64 << 20,
	/* Stock perf unpacks each compressed record into a buffer whose size the file states. */
	COMPRESSED_RUN_SIZE = 128 << 10,
	UNPACKED_BUFFER_SIZE = 4 * COMPRESSED_RUN_SIZE,
	COMPRESSION_ZSTD = 1,
};

struct writer {
	char *path;
	int fd;
	struct destination destination;
	bool is_pipe, big_endian, has_magic;
	int zstd_level;
	ZSTD_CCtx *zstd;
	size_t zstd_frame_size;
	struct buffer uncompressed, pending;
	struct buffer ids, attributes, features[WRITTEN_FEATURE_LIMIT];
	uint64_t header_bytes; /* in those three */
	uint64_t attribute_stride, data_offset, data_size, feature_bits;
};

static struct field_writer fields_in(const struct writer *writer, struct buffer *buffer)
{
	return (struct field_writer){ buffer, writer->big_endian };
}

static struct error *open_destination(struct writer *writer)
{
	struct stat status;

	if (strcmp(writer->path, "-") == 0) {
		if (isatty(STDOUT_FILENO))
			return error_usage("a recording cannot be written to a terminal");
		writer->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	} else if (!*writer->path ||
		   (stat(writer->path, &status) == 0 && !S_ISREG(status.st_mode))) {
		writer->fd = open(writer->path, O_WRONLY | O_CLOEXEC);
	} else {
		return destination_claim(&writer->destination, writer->path, &writer->fd);
	}
	writer->is_pipe = true;
	if (writer->fd < 0)
		return error_advise(error_system(errno, "cannot create '%s'", writer->path),
				    "Choose another place with -o FILE.");
	return NULL;
}

struct error *writer_open(const char *path, int zstd_level, struct writer **result)
{
	AUTO(writer) *writer = xcalloc(1, sizeof(*writer));

	*writer = (struct writer){ .path = xstrdup(path), .fd = -1, .zstd_level = zstd_level };
	TRY(open_destination(writer));
	if (zstd_level) {
		writer->zstd = ZSTD_createCCtx();
		if (!writer->zstd)
			return error_system(ENOMEM, "cannot compress %s", path);
		ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, zstd_level);
	}
	*result = TAKE(writer);
	return NULL;
}

static void put_section(struct field_writer out, uint64_t offset, uint64_t size)
{
	put_u64(out, offset);
	put_u64(out, size);
}

static void put_file_header(const struct writer *writer, struct buffer *header)
{
	struct field_writer out = fields_in(writer, header);

	put_u64(out, WRITER_MAGIC);
	put_u64(out, FILE_HEADER_SIZE);
	put_u64(out, writer->attribute_stride);
	put_section(out, FILE_HEADER_SIZE + writer->ids.size, writer->attributes.size);
	put_section(out, writer->data_offset, writer->data_size);
	put_section(out, 0, 0);
	put_u64(out, writer->feature_bits);
	while (header->size < FILE_HEADER_SIZE)
		put_u64(out, 0);
}

static struct error *rewrite_file_header(const struct writer *writer)
{
	AUTO_BUFFER header = { 0 };

	put_file_header(writer, &header);
	errno = EIO;
	if (pwrite(writer->fd, header.data, header.size, 0) != (ssize_t)header.size)
		return error_system(errno, "cannot write %s", writer->path);
	return NULL;
}

static struct error *start_file(struct writer *writer)
{
	AUTO_BUFFER start = { 0 };

	writer->data_offset = FILE_HEADER_SIZE + writer->ids.size + writer->attributes.size;
	put_file_header(writer, &start);
	buffer_append(&start, writer->ids.data, writer->ids.size);
	buffer_append(&start, writer->attributes.data, writer->attributes.size);
	return fd_write_all(writer->fd, writer->path, start.data, start.size);
}

/* Reads one record's type, and gives a cursor over its body. */
static struct cursor next_record(struct cursor *records, uint32_t *type)
{
	*type = cursor_u32(records);
	cursor_u16(records);
	return cursor_split(records, (uint64_t)cursor_u16(records) - WRITER_RECORD_HEADER_SIZE);
}

/* After a failed write: how much of `pending` reached the file as whole records. */
static size_t whole_records_written(const struct writer *writer)
{
	uint64_t position = MAX(lseek(writer->fd, 0, SEEK_CUR), 0);
	uint64_t start = writer->data_offset + writer->data_size;
	struct bytes written = { (uint8_t *)writer->pending.data,
				 MIN(position - MIN(position, start), writer->pending.size) };
	struct cursor records = cursor_over(written, writer->big_endian);
	size_t size = 0;
	uint32_t type;

	while (!next_record(&records, &type).failed)
		size = written.size - records.left;
	return size;
}

static struct error *flush_pending(struct writer *writer)
{
	struct buffer *pending = &writer->pending;

	if (!pending->size)
		return NULL;
	if (!writer->is_pipe && !writer->data_offset)
		TRY(start_file(writer));
	struct error *error = fd_write_all(writer->fd, writer->path, pending->data, pending->size);

	writer->data_size += error ? whole_records_written(writer) : pending->size;
	buffer_truncate(pending, 0);
	if (writer->is_pipe)
		return error;
	error = error_first(error, rewrite_file_header(writer));
	if (writer->destination.interim_path && writer->data_size)
		error = error_first(error,
				    destination_take_path(&writer->destination, writer->path));
	return error;
}

/* A reader can resume after damage only where a zstd frame starts, so frames are kept short. */
static struct error *compress_run(struct writer *writer)
{
	ZSTD_inBuffer input = { writer->uncompressed.data, writer->uncompressed.size, 0 };
	struct field_writer out = fields_in(writer, &writer->pending);
	uint8_t packed[WRITER_MAX_RECORD_SIZE - WRITER_RECORD_HEADER_SIZE];

	writer->zstd_frame_size += input.size;
	bool ends_frame = writer->zstd_frame_size >= COMPRESSED_RUN_SIZE;

	if (ends_frame)
		writer->zstd_frame_size = 0;
	for (size_t left = input.size; left;) {
		ZSTD_outBuffer output = { packed, sizeof(packed), 0 };

		left = ZSTD_compressStream2(writer->zstd, &output, &input,
					    ends_frame ? ZSTD_e_end : ZSTD_e_flush);
		if (ZSTD_isError(left))
			return error_new("cannot compress %s: %s", writer->path,
					 ZSTD_getErrorName(left));
		put_u32(out, TOOL_RECORD_COMPRESSED);
		put_u16(out, 0);
		put_u16(out, WRITER_RECORD_HEADER_SIZE + output.pos);
		buffer_append(out.buffer, packed, output.pos);
	}
	buffer_truncate(&writer->uncompressed, 0);
	return NULL;
}

static void put_compression_feature(struct writer *writer)
{
	struct field_writer out = fields_in(
		writer, writer->is_pipe ? &writer->pending : &writer->features[WRITTEN_COMPRESSED]);
	size_t start = writer->is_pipe ? put_feature_start(out, WRITTEN_COMPRESSED) : 0;

	put_u32(out, 1); /* version */
	put_u32(out, COMPRESSION_ZSTD);
	put_u32(out, writer->zstd_level);
	put_u32(out, 0); /* ratio */
	put_u32(out, UNPACKED_BUFFER_SIZE);
	if (writer->is_pipe)
		put_record_end(out, start);
}

static bool take_magic(struct writer *writer, struct cursor *records)
{
	struct bytes magic = cursor_bytes(records, WRITER_PIPE_HEADER_SIZE);
	struct cursor fields = cursor_over(magic, false);
	uint64_t number = cursor_u64(&fields);

	writer->big_endian = number != WRITER_MAGIC;
	if (writer->big_endian && __builtin_bswap64(number) != WRITER_MAGIC)
		return false;
	records->swap = writer->big_endian != HOST_IS_BIG_ENDIAN;
	if (writer->is_pipe)
		buffer_append(&writer->pending, magic.data, magic.size);
	if (writer->zstd)
		put_compression_feature(writer);
	return writer->has_magic = true;
}

static bool keep_attribute(struct writer *writer, struct cursor body)
{
	struct cursor peek = body;

	cursor_u32(&peek);
	struct bytes attribute = cursor_bytes(&body, cursor_u32(&peek));
	uint64_t stride = attribute.size + SECTION_SIZE;

	if (body.failed || writer->data_offset ||
	    (writer->attribute_stride && writer->attribute_stride != stride))
		return false;
	writer->attribute_stride = stride;
	buffer_append(&writer->attributes, attribute.data, attribute.size);
	put_section(fields_in(writer, &writer->attributes), FILE_HEADER_SIZE + writer->ids.size,
		    body.left);
	buffer_append(&writer->ids, body.next, body.left);
	return true;
}

static bool keep_feature(struct writer *writer, uint64_t feature, struct bytes contents)
{
	if (feature >= WRITTEN_FEATURE_LIMIT)
		return false;
	buffer_append(&writer->features[feature], contents.data, contents.size);
	return true;
}

/* Files hold these records' contents outside the data. Returns false for a malformed one. */
static bool keep_for_header(struct writer *writer, uint32_t type, struct cursor body,
			    struct bytes trailing)
{
	writer->header_bytes += WRITER_RECORD_HEADER_SIZE + body.left + trailing.size;
	if (writer->header_bytes > MAX_HEADER_BYTES)
		return false;
	if (type == TOOL_RECORD_ATTR)
		return keep_attribute(writer, body);
	if (type == TOOL_RECORD_TRACING_DATA)
		return keep_feature(writer, WRITTEN_TRACING_DATA, trailing);
	uint64_t feature = cursor_u64(&body);
	return !body.failed && keep_feature(writer, feature, cursor_bytes(&body, body.left));
}

static struct error *malformed(const struct writer *writer)
{
	return error_new("cannot write %s: the agent sent a malformed record", writer->path);
}

static struct error *take_record(struct writer *writer, struct cursor *records)
{
	struct bytes record = { records->next, records->left }, trailing = { 0 };
	uint32_t type;
	struct cursor body = next_record(records, &type);

	if (type == TOOL_RECORD_TRACING_DATA)
		trailing = cursor_bytes(records, cursor_u32(&body));
	if (records->failed || body.failed)
		return malformed(writer);
	record.size -= records->left;
	if (!writer->is_pipe && (type == TOOL_RECORD_ATTR || type == TOOL_RECORD_FEATURE ||
				 type == TOOL_RECORD_TRACING_DATA))
		return keep_for_header(writer, type, body, trailing) ? NULL : malformed(writer);
	if (type == TOOL_RECORD_BUILD_ID && !writer->is_pipe &&
	    writer->features[WRITTEN_BUILD_ID].size < MAX_HEADER_BYTES)
		keep_feature(writer, WRITTEN_BUILD_ID, record);

	bool is_compressed = writer->zstd && type < TOOL_RECORD_ATTR;
	if (!is_compressed || writer->uncompressed.size >= COMPRESSED_RUN_SIZE)
		TRY(compress_run(writer));
	buffer_append(is_compressed ? &writer->uncompressed : &writer->pending, record.data,
		      record.size);
	return NULL;
}

struct error *writer_write(struct writer *writer, struct bytes bytes)
{
	struct cursor records = cursor_over(bytes, writer->big_endian);

	if (!writer->has_magic && !take_magic(writer, &records))
		return malformed(writer);
	while (records.left)
		TRY(take_record(writer, &records));
	TRY(compress_run(writer));
	return flush_pending(writer);
}

static struct error *write_features(struct writer *writer)
{
	AUTO_BUFFER table = { 0 };
	AUTO_BUFFER contents = { 0 };
	uint64_t offset = writer->data_offset + writer->data_size, bits = 0;

	for (int feature = 0; feature < WRITTEN_FEATURE_LIMIT; feature++)
		offset += writer->features[feature].size ? SECTION_SIZE : 0;
	for (int feature = 0; feature < WRITTEN_FEATURE_LIMIT; feature++) {
		const struct buffer *section = &writer->features[feature];

		if (!section->size)
			continue;
		bits |= UINT64_C(1) << feature;
		put_section(fields_in(writer, &table), offset + contents.size, section->size);
		buffer_append(&contents, section->data, section->size);
	}
	buffer_append(&table, contents.data, contents.size);
	TRY(fd_write_all(writer->fd, writer->path, table.data, table.size));
	writer->feature_bits = bits;
	return rewrite_file_header(writer);
}

struct error *writer_finish(struct writer *writer)
{
	if (writer->destination.interim_path)
		return error_new("nothing was recorded for %s", writer->path);
	if (!writer->is_pipe)
		TRY(write_features(writer));
	if (close(take_fd(&writer->fd)) != 0)
		return error_system(errno, "cannot write %s", writer->path);
	return NULL;
}

uint64_t writer_size(const struct writer *writer)
{
	return writer->destination.interim_path ? 0 : writer->data_offset + writer->data_size;
}

void writer_destroy(struct writer *writer)
{
	if (!writer)
		return;
	destination_release(&writer->destination);
	cleanup_close(&writer->fd);
	ZSTD_freeCCtx(writer->zstd);
	buffer_release(&writer->uncompressed);
	buffer_release(&writer->pending);
	buffer_release(&writer->ids);
	buffer_release(&writer->attributes);
	for (int feature = 0; feature < WRITTEN_FEATURE_LIMIT; feature++)
		buffer_release(&writer->features[feature]);
	free(writer->path);
	free(writer);
}
