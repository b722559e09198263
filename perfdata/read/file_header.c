/* Reads and checks the header, the attributes and the table of features. */
#include "file_header.h"

#include <errno.h>

#include "window.h"

#define HEADER_SIZE 104
#define HEADER_SIZE_BEFORE_FEATURES 72
#define SECTION_SIZE 16
#define FEATURE_BITS 256
#define MAX_ATTR_STRIDE (4096 + SECTION_SIZE)
#define MAX_TABLE_SIZE (1 << 30)

struct header {
	int fd;
	uint64_t file_size;
	bool big_endian;
	uint64_t attr_stride;
	struct file_section attrs, data, event_types;
	uint8_t features[FEATURE_BITS]; /* the numbers of those that are present */
	size_t feature_count;
};

struct error *file_start_read(struct bytes start, struct metadata *metadata, bool *is_pipe_mode)
{
	static const char *const magics[] = { "PERFILE2", "2ELIFREP", "PERFFILE" };
	struct cursor cursor = cursor_over(start, false);
	struct bytes magic = cursor_bytes(&cursor, MIN(start.size, 8));
	uint64_t size = cursor_u64(&cursor);
	bool is_known = false;

	if (!start.size)
		return error_advise(error_new("it is empty"),
				    "The recorder stopped before it wrote anything. Record again.");
	for (size_t i = 0; i < ARRAY_SIZE(magics); i++)
		is_known |= memcmp(magic.data, magics[i], magic.size) == 0;
	if (!is_known)
		return error_advise(error_new("it is not a recording"),
				    "Give a perf.data file from perfrig, perf or simpleperf.");
	if (cursor.failed)
		return error_new("it ends inside its header, before any sample");

	/* The oldest magic reads the same in both orders, so the header's size tells. */
	bool big_endian = size > UINT32_MAX;

	metadata_set_byte_order(metadata, big_endian);
	*is_pipe_mode = (big_endian ? __builtin_bswap64(size) : size) == FILE_START_SIZE;
	return NULL;
}

static struct file_section take_section(struct cursor *cursor)
{
	struct file_section section;

	section.offset = cursor_u64(cursor);
	section.size = cursor_u64(cursor);
	return section;
}

static bool is_in_file(const struct header *header, struct file_section section)
{
	return section.offset <= header->file_size &&
	       section.size <= header->file_size - section.offset;
}

/* Loads the part of a section that the file has. */
static struct error *load(const struct header *header, struct file_section section,
			  struct buffer *contents, struct cursor *cursor)
{
	uint64_t offset = MIN(section.offset, header->file_size);
	uint64_t size = MIN(section.size, header->file_size - offset);

	buffer_truncate(contents, 0);
	*cursor = cursor_over(buffer_bytes(contents), header->big_endian);
	if (size > MAX_TABLE_SIZE)
		return error_new("its header has a table of over %d MiB", MAX_TABLE_SIZE >> 20);

	ssize_t got = read_fully_at(header->fd, buffer_extend(contents, size), size, offset);

	if (got < 0)
		return error_system(errno, "reading failed");
	buffer_truncate(contents, got);
	*cursor = cursor_over(buffer_bytes(contents), header->big_endian);
	return NULL;
}

static void take_feature_bits(struct cursor *cursor, struct header *header)
{
	bool has_short_words = false;

	for (unsigned int first = 0; first < FEATURE_BITS; first += 64) {
		uint64_t bits = cursor_u64(cursor);

		/*
		 * The bitmap is of the writer's longs, whose size is not recorded. It matters only
		 * if they are big-endian. Every writer's first features are in the lowest 32 bits.
		 */
		if (first == 0 && header->big_endian)
			has_short_words = bits >> 32 > (uint32_t)bits;
		if (has_short_words)
			bits = bits << 32 | bits >> 32;
		for (; bits; bits &= bits - 1)
			header->features[header->feature_count++] = first + __builtin_ctzll(bits);
	}
}

static struct error *read_fixed_part(struct header *header)
{
	AUTO_BUFFER contents = { 0 };
	struct cursor cursor;

	TRY(load(header, (struct file_section){ 0, HEADER_SIZE }, &contents, &cursor));
	cursor_skip(&cursor, 8);
	uint64_t size = cursor_u64(&cursor);

	header->attr_stride = cursor_u64(&cursor);
	header->attrs = take_section(&cursor);
	header->data = take_section(&cursor);
	header->event_types = take_section(&cursor);
	if (size != HEADER_SIZE_BEFORE_FEATURES)
		take_feature_bits(&cursor, header);
	if (cursor.failed)
		return error_new("it ends inside its header, before any sample");
	if (size < HEADER_SIZE_BEFORE_FEATURES || header->data.offset < size ||
	    header->attr_stride < PERF_ATTR_SIZE_VER0 + SECTION_SIZE ||
	    header->attr_stride > MAX_ATTR_STRIDE || header->attrs.size < header->attr_stride)
		return error_new("its header is damaged, so nothing says what its samples hold");
	return NULL;
}

static struct error *list_is_missing(void)
{
	return error_new("its list of events lies beyond its end, so it is cut or damaged");
}

static struct error *read_sources(const struct header *header, struct sources *sources)
{
	AUTO_BUFFER table = { 0 };
	AUTO_BUFFER id_table = { 0 };
	struct cursor attrs, ids;
	uint64_t id_bytes = 0;

	if (!is_in_file(header, header->attrs))
		return list_is_missing();
	TRY(load(header, header->attrs, &table, &attrs));
	while (attrs.left >= header->attr_stride) {
		TRY(sources_add(sources, cursor_bytes(&attrs, header->attr_stride - SECTION_SIZE)));

		struct file_section section = take_section(&attrs);

		id_bytes += section.size;
		if (section.size && (!is_in_file(header, section) || id_bytes > header->file_size))
			return list_is_missing();
		TRY(load(header, section, &id_table, &ids));
		TRY(sources_add_ids(sources, sources->layouts.count - 1, ids));
	}
	return NULL;
}

/*
 * A recorder that was killed leaves feature bits with no table: more records lie where it would be.
 * Most entries of a real one point just past it.
 */
static bool is_feature_table(struct cursor table, uint64_t table_offset)
{
	size_t count = 0, sound_count = 0;

	for (; table.left >= SECTION_SIZE; count++) {
		struct file_section section = take_section(&table);

		sound_count += section.offset > table_offset &&
			       section.offset - table_offset <= UINT32_MAX &&
			       section.size <= UINT32_MAX;
	}
	return 2 * sound_count > count;
}

static struct error *read_features(const struct header *header, struct cursor table,
				   struct metadata *metadata)
{
	AUTO_BUFFER contents = { 0 };
	struct recording_health *health = &metadata->health;
	struct cursor cursor;

	for (size_t i = 0; i < header->feature_count; i++) {
		struct file_section section = take_section(&table);

		if (table.failed || (section.size && !is_in_file(header, section))) {
			health->is_cut = true;
			continue;
		}
		if (!feature_has_use(header->features[i]))
			section.size = 0;
		TRY(load(header, section, &contents, &cursor));
		metadata_read_feature(metadata, header->features[i], buffer_bytes(&contents));
	}
	return NULL;
}

/* The records run to the end of the file, whatever the header says. */
static struct file_section unfinished_data(const struct header *header,
					   struct recording_health *health)
{
	uint64_t offset = MIN(header->data.offset, header->file_size);
	uint64_t size = header->file_size - offset;

	health->is_cut = true;
	health->cut_bytes = header->data.size - MIN(header->data.size, size);
	return (struct file_section){ offset, size };
}

struct error *file_header_read(int fd, uint64_t file_size, struct metadata *metadata,
			       struct file_section *data)
{
	struct header header = { fd, file_size, .big_endian = metadata->info.big_endian };
	struct file_section table_section = { 0 };
	AUTO_BUFFER contents = { 0 };
	struct cursor cursor;

	TRY(read_fixed_part(&header));
	TRY(read_sources(&header, &metadata->sources));
	if (is_in_file(&header, header.event_types)) {
		TRY(load(&header, header.event_types, &contents, &cursor));
		sources_name_by_config(&metadata->sources, cursor);
	}
	if (is_in_file(&header, header.data))
		table_section = (struct file_section){ header.data.offset + header.data.size,
						       header.feature_count * SECTION_SIZE };
	TRY(load(&header, table_section, &contents, &cursor));
	if (!is_feature_table(cursor, table_section.offset)) {
		*data = unfinished_data(&header, &metadata->health);
		/* The first few bytes of a table are no damage to the last record. */
		if (cursor.left && cursor.left < SECTION_SIZE)
			*data = header.data;
		return NULL;
	}
	*data = header.data;
	TRY(read_features(&header, cursor, metadata));
	if (metadata->info.producer == PRODUCER_SIMPLEPERF)
		sources_name_as_simpleperf(&metadata->sources, metadata->simpleperf_event_types,
					   metadata->simpleperf_traces_off_cpu);
	return NULL;
}
