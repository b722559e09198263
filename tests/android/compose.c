/*
 * Writes a recording in simpleperf's format to standard output, from lines on standard input:
 *
 *     file TYPE PATH FUNCTION...       TYPE is elf, dex, or map for a JIT's map, which is not
 * mapped runs NS PLACE...                 a sample of cycles, outermost first sleeps NS PLACE...
 *
 * The PLACE b2 is the third function of the second file.
 */
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "support/perf_builder.h"
#include "support/unit.h"

enum {
	PID = 7,
	FILE_SIZE = 0x10000,
	FUNCTION_SIZE = 0x100,
	FEATURE_FILES = 128,
	FEATURE_META_INFO = 129,
};

static uint64_t start_of(unsigned int file)
{
	return (uint64_t)(file + 1) << 24;
}

static void add_mapping(struct perf_builder *builder, const char *path, uint64_t runtime_addr)
{
	struct field_writer out = builder_records(builder);
	size_t start = put_record_start(out, PERF_RECORD_MMAP, PERF_RECORD_MISC_USER);

	put_u32(out, PID);
	put_u32(out, PID);
	put_u64(out, runtime_addr);
	put_u64(out, FILE_SIZE);
	put_u64(out, 0);
	put_padded_string(out, path);
	builder_end_record(builder, start, PID, 0);
}

static void add_file(struct perf_builder *builder, const string_list *words, unsigned int number)
{
	const char *type = words->items[1], *path = words->items[2];
	bool is_map = strcmp(type, "map") == 0, is_dex = strcmp(type, "dex") == 0;
	uint64_t first = is_map || strstr(path, "_cache:") ? start_of(number) : 0;
	AUTO_BUFFER entry = { 0 };
	struct field_writer out = fields_little_endian(&entry);

	put_string(out, path);
	put_u32(out, is_map ? 4 : 2 + is_dex);
	put_u64(out, first);
	put_u32(out, words->count - 3);
	for (size_t i = 3; i < words->count; i++) {
		put_u64(out, first + (i - 3) * FUNCTION_SIZE);
		put_u32(out, FUNCTION_SIZE);
		put_string(out, words->items[i]);
	}
	put_u32(builder_feature(builder, FEATURE_FILES), entry.size);
	buffer_append(&builder->features[FEATURE_FILES], entry.data, entry.size);
	if (!is_map)
		add_mapping(builder, path, start_of(number));
}

static uint64_t address_of(const char *place)
{
	return start_of(place[0] - 'a') + strtoull(place + 1, NULL, 10) * FUNCTION_SIZE + 0x10;
}

static void add_sample(struct perf_builder *builder, const string_list *words)
{
	struct field_writer out = builder_records(builder);
	size_t start = put_record_start(out, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);

	put_u64(out, address_of(*vector_last(words)));
	put_u32(out, PID);
	put_u32(out, PID);
	put_u64(out, strtoull(words->items[1], NULL, 10));
	put_u64(out, BUILT_ID_BASE + (strcmp(words->items[0], "sleeps") == 0));
	put_u64(out, 0); /* the CPU */
	put_u64(out, 1); /* the period */
	put_u64(out, words->count - 1);
	put_u64(out, PERF_CONTEXT_USER);
	for (size_t i = words->count - 1; i >= 2; i--)
		put_u64(out, address_of(words->items[i]));
	put_record_end(out, start);
}

int main(void)
{
	static const char meta_info[] = "event_type_info\0cpu-cycles,0,0\nsched:sched_switch,2,1\0"
					"trace_offcpu\0true";
	AUTO_BUILDER builder = { 0 };
	AUTO_BUFFER text = { 0 };
	AUTO_BUFFER file = { 0 };
	unsigned int file_count = 0;

	builder_source(&builder, NULL, USUAL_FIELDS)->type = PERF_TYPE_HARDWARE;
	builder_source(&builder, NULL, USUAL_FIELDS)->type = PERF_TYPE_TRACEPOINT;
	buffer_append(&builder.features[FEATURE_META_INFO], meta_info, sizeof(meta_info));
	builder_comm(&builder, PID, 0, "app");
	assert_ok(fd_read_all(STDIN_FILENO, "the scene", SIZE_MAX, &text));
	for (char *rest = text.data, *line; (line = text_next_line(&rest));) {
		AUTO_FREE string_list words = { 0 };

		do
			vector_push(&words, strsep(&line, " "));
		while (line);
		assert_true(words.count >= 3);
		if (strcmp(words.items[0], "file") == 0)
			add_file(&builder, &words, file_count++);
		else
			add_sample(&builder, &words);
	}
	builder_finish(&builder, &file);
	assert_ok(fd_write_all(STDOUT_FILENO, "the recording", file.data, file.size));
	return 0;
}
