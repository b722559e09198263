#include "support/reading.h"
#include "support/unit.h"

#define SAMPLE(builder, ...) builder_sample(builder, (struct built_sample){ __VA_ARGS__ })

static void add_meta_info(struct perf_builder *builder, const char *key, const char *value)
{
	put_string(builder_feature(builder, 129), key);
	put_string(builder_feature(builder, 129), value);
}

static void add_switch(struct perf_builder *builder, uint32_t tid, uint64_t time_ns, bool is_out)
{
	size_t start = put_record_start(builder_records(builder), PERF_RECORD_SWITCH,
					is_out ? PERF_RECORD_MISC_SWITCH_OUT : 0);

	builder_end_record(builder, start, tid, time_ns);
}

TEST(early_versions_are_known_by_their_command_line)
{
	AUTO_BUILDER builder = { 0 };
	AUTO_READING got = { 0 };
	struct field_writer line = builder_feature(&builder, WRITTEN_COMMAND_LINE);

	builder_source(&builder, NULL, USUAL_FIELDS)->type = PERF_TYPE_HARDWARE;
	put_u32(line, 2);
	put_sized_string(line, "/data/simpleperf");
	put_sized_string(line, "record");
	reading_of_builder(&got, &builder);
	assert_int_equal(got.info->producer, PRODUCER_SIMPLEPERF);
	assert_string_equal(got.info->command_line, "/data/simpleperf record");
	assert_string_equal(got.info->sources.items[0].name, "cpu-cycles");
}

TEST(a_sleep_weighs_until_its_thread_runs_again)
{
	AUTO_BUILDER builder = { 0 };
	AUTO_READING got = { 0 };

	builder_source(&builder, NULL, USUAL_FIELDS)->exclude_kernel = 1;
	builder_source(&builder, NULL, USUAL_FIELDS)->type = PERF_TYPE_TRACEPOINT;
	add_meta_info(&builder, "event_type_info", "sched:sched_switch,2,1\ncpu-clock,1,0");
	add_meta_info(&builder, "trace_offcpu", "true");
	SAMPLE(&builder, .source = 1, .tid = 7, .time_ns = 10, .period = 1, .chain_length = 2);
	add_switch(&builder, 7, 11, true);
	SAMPLE(&builder, .source = 1, .tid = 8, .time_ns = 20, .period = 1);
	add_switch(&builder, 7, 50, false);
	SAMPLE(&builder, .tid = 8, .time_ns = 90, .period = 5);
	SAMPLE(&builder, .source = 1, .tid = 7, .time_ns = 95, .period = 1);
	reading_of_builder(&got, &builder);
	assert_lines(&got, "11 7/7 #0 switch out\n"
			   "10 7/7 #1 sample 0 period 40 off chain fffffe00,401000\n"
			   "50 7/7 #0 switch in\n"
			   "20 7/8 #1 sample 0 period 70 off\n"
			   "90 7/8 #0 sample 0 period 5\n");
	assert_string_equal(got.info->sources.items[0].name, "cpu-clock:u");
	assert_string_equal(got.info->sources.items[1].name, "sched:sched_switch");
}

static void add_chain_record(struct perf_builder *builder, uint64_t time_ns)
{
	static const uint64_t addresses_and_stack_pointers[] = { 0xa, 0xb, 0x100, 0x200 };
	struct field_writer out = builder_records(builder);
	size_t start = put_record_start(out, 32775, 0);

	put_u32(out, 7);
	put_u32(out, 7);
	put_u64(out, 2);
	put_u64(out, time_ns);
	put_u64(out, 2);
	for (size_t i = 0; i < ARRAY_SIZE(addresses_and_stack_pointers); i++)
		put_u64(out, addresses_and_stack_pointers[i]);
	put_record_end(out, start);
}

TEST(a_chain_record_joins_its_own_sample_if_it_is_longer)
{
	AUTO_BUILDER builder = { 0 };
	AUTO_READING got = { 0 };

	builder_source(&builder, NULL, USUAL_FIELDS);
	add_chain_record(&builder, 1);
	SAMPLE(&builder, .tid = 7, .time_ns = 1, .chain_length = 2);
	add_chain_record(&builder, 2);
	SAMPLE(&builder, .tid = 7, .time_ns = 2, .chain_length = 3);
	add_chain_record(&builder, 3);
	SAMPLE(&builder, .tid = 8, .time_ns = 3);
	reading_of_builder(&got, &builder);
	assert_lines(&got, "1 7/7 #0 sample 0 period 0 chain fffffe00,a,b\n"
			   "2 7/7 #0 sample 0 period 0 chain fffffe00,401000,401001\n"
			   "3 7/8 #0 sample 0 period 0\n");
}

static void add_packed_file(struct perf_builder *builder, const char *path, uint32_t type,
			    uint64_t address, bool has_offset)
{
	AUTO_BUFFER entry = { 0 };
	struct field_writer out = fields_little_endian(&entry);

	put_string(out, path);
	put_u32(out, type);
	put_u64(out, 0x1000);
	put_u32(out, 1);
	put_u64(out, address);
	put_u32(out, 8);
	put_string(out, "f");
	if (has_offset)
		put_u64(out, 0x200);
	put_u32(builder_feature(builder, 128), entry.size);
	buffer_append(&builder->features[128], entry.data, entry.size);
}

TEST(embedded_symbols_are_read_in_both_forms)
{
	static const char protobuf[] = "\x0a\x02/p\x10\x02\x18\x80\x20"
				       "\x22\x08\x08\x90\x20\x10\x04\x1a\x01g"
				       "\x7d....\x32\x02\x08\x40";
	AUTO_BUILDER builder = { 0 };
	AUTO_READING got = { 0 };

	builder_source(&builder, NULL, USUAL_FIELDS);
	add_packed_file(&builder, "/old", 2, 0x1010, false);
	add_packed_file(&builder, "/new", 2, 0x1010, true);
	add_packed_file(&builder, "/a.dex", 3, 0x70, false);
	add_packed_file(&builder, "/m.ko", 1, 0xbf000000, false);
	add_packed_file(&builder, "perf-7.map", 4, 0x5000, false);
	put_u32(builder_feature(&builder, 132), sizeof(protobuf) - 1);
	buffer_append(&builder.features[132], protobuf, sizeof(protobuf) - 1);
	reading_of_builder(&got, &builder);
	assert_intact(&got);
	assert_lines(&got, "symbols /old vaddr 1000 f@1010+8\n"
			   "symbols /new vaddr 1000 offset 200 f@1010+8\n"
			   "symbols /a.dex vaddr 0 offset 0 f@70+8\n"
			   "symbols [kernel.kallsyms] f@bf000000+8\n"
			   "symbols /tmp/perf-7.map f@5000+8\n"
			   "symbols /p vaddr 1000 offset 40 g@1010+4\n");
}

static void put_unpadded(struct field_writer out, uint32_t type, struct bytes body)
{
	put_u32(out, type);
	put_u16(out, (body.size + 8) >> 16);
	put_u16(out, body.size + 8);
	buffer_append(out.buffer, body.data, body.size);
}

TEST(kallsyms_is_read_whole_or_from_parts)
{
	const size_t size = 300001;
	AUTO_BUILDER builder = { 0 };
	AUTO_BUFFER body = { 0 };
	AUTO_BUFFER record = { 0 };
	AUTO_READING got = { 0 };
	struct field_writer out = builder_records(&builder);

	builder_source(&builder, NULL, USUAL_FIELDS);
	put_u32(fields_little_endian(&body), size);
	memset(buffer_extend(&body, size), 'k', size);
	put_unpadded(out, 32769, buffer_bytes(&body));
	put_unpadded(fields_little_endian(&record), 32769, buffer_bytes(&body));
	for (struct cursor rest = cursor_over(buffer_bytes(&record), false); rest.left;)
		put_unpadded(out, 32772, cursor_bytes(&rest, MIN(rest.left, 65527)));
	put_unpadded(out, 32773, (struct bytes){ 0 });
	SAMPLE(&builder, .tid = 7, .time_ns = 1);
	reading_of_builder(&got, &builder);
	assert_intact(&got);
	assert_int_equal(got.events.count, 3);
	assert_int_equal(got.events.items[0].event.contents.contents.size, size);
	assert_string_equal(got.events.items[0].line, got.events.items[1].line);
}

RUN_TESTS(cmocka_unit_test(early_versions_are_known_by_their_command_line),
	  cmocka_unit_test(a_sleep_weighs_until_its_thread_runs_again),
	  cmocka_unit_test(a_chain_record_joins_its_own_sample_if_it_is_longer),
	  cmocka_unit_test(embedded_symbols_are_read_in_both_forms),
	  cmocka_unit_test(kallsyms_is_read_whole_or_from_parts))
