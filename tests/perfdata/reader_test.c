#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perfdata/wire/notes_writer.h"
#include "perfdata/write/writer.h"
#include "support/reading.h"
#include "support/unit.h"

#define SAMPLE(builder, ...) builder_sample(builder, (struct built_sample){ .tid = 7, __VA_ARGS__ })
#define NAME_OF(reading, source) ((reading).info->sources.items[source].name)

static void put_words(struct perf_builder *builder, uint32_t type, uint16_t misc, size_t count,
		      const uint64_t *words)
{
	struct field_writer out = builder_records(builder);
	size_t start = put_record_start(out, type, misc);

	for (size_t i = 0; i < count; i++)
		put_u64(out, words[i]);
	if (type < TOOL_RECORD_ATTR)
		builder_end_record(builder, start, 7, 0);
	else
		put_record_end(out, start);
}

TEST(every_layout_gives_the_same_events)
{
	static const uint32_t compressed_types[] = { 0, 81, 83 }, attr_sizes[] = { 96, 136, 200 };
	AUTO_BUILDER plain = { 0 };
	AUTO_READING expected = { 0 };

	builder_typical(&plain, 8, 1);
	reading_of_builder(&expected, &plain);
	assert_true(expected.sample_count > 100);
	for (size_t i = 1; i < expected.events.count; i++)
		assert_true(expected.events.items[i - 1].event.time_ns <=
			    expected.events.items[i].event.time_ns);
	for (unsigned int i = 0; i < 16 * 9; i++) {
		AUTO_BUILDER builder = { .layout = { i & 1, i & 2, i & 4, i & 8,
						     compressed_types[i / 16 % 3],
						     attr_sizes[i / 48] } };
		AUTO_READING got = { 0 };

		builder_typical(&builder, 8, 1);
		reading_of_builder(&got, &builder);
		assert_intact(&got);
		assert_same_events(&got, &expected);
		assert_string_equal(got.info->hostname, "board");
		assert_int_equal(got.info->arch, i & 1 ? ARCH_MIPS : ARCH_ARM);
		assert_string_equal(NAME_OF(got, 1), "task-clock");
	}
}

TEST(a_mapping_without_protection_and_flags_is_no_damage)
{
	static const char *const paths[] = { "/lib/libc.so", "[vdso]" };

	for (int i = 0; i < 4; i++) {
		AUTO_BUILDER builder = { .layout.big_endian = i & 1 };
		AUTO_READING got = { 0 };

		builder_source(&builder, "e", PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME);
		struct field_writer out = builder_records(&builder);
		size_t start = put_record_start(out, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER);

		/* The task, the range, the offset, the device, the inode and its generation. */
		for (int field = 0; field < 7; field++)
			put_u64(out, field ? 0x1000 : 0);
		put_padded_string(out, paths[i / 2]);
		builder_end_record(&builder, start, 0, 5);
		reading_of_builder(&got, &builder);
		assert_intact(&got);
		assert_int_equal(got.events.count, 1);
		assert_true(got.events.items[0].event.mmap.is_executable);
		assert_non_null(strstr(got.events.items[0].line, paths[i / 2]));
	}
}

TEST(any_mix_of_sample_fields_is_read)
{
	uint64_t seed = 2;

	for (int i = 0; i < 400; i++) {
		uint64_t fields = random_next(&seed) & ((1 << 25) - 1);
		AUTO_BUILDER builder = { .layout.big_endian = i & 1 };
		AUTO_READING got = { 0 };
		struct perf_event_attr *attr = builder_source(&builder, "e", fields);

		attr->read_format = random_next(&seed) & 0x1f & ~PERF_FORMAT_ID;
		attr->branch_sample_type = random_next(&seed) & (1 << 17 | 1 << 19);
		builder_comm(&builder, 7, 4, "app");
		SAMPLE(&builder, .time_ns = 5, .runtime_addr = 0xabc, .period = 6,
		       .chain_length = 3, .stack_size = 8);
		reading_of_builder(&got, &builder);
		assert_intact(&got);
		assert_int_equal(got.events.count, 2);
		assert_non_null(strstr(got.events.items[0].line, "comm app"));

		const struct event *event = &got.events.items[1].event;
		AUTO_FREE char *expected = xasprintf(
			"sample %s period %s%s%s%s%s", fields & PERF_SAMPLE_IP ? "abc" : "0",
			fields & PERF_SAMPLE_PERIOD ? "6" : "1000",
			fields & PERF_SAMPLE_CALLCHAIN ? " chain fffffe00,401000,401001" : "",
			fields & PERF_SAMPLE_REGS_USER ? " registers 50,51,52" : "",
			fields & PERF_SAMPLE_STACK_USER ? " stack ssss" : "",
			fields & PERF_SAMPLE_RAW ? " raw" : "");

		assert_string_equal(strstr(got.events.items[1].line, "sample"), expected);
		assert_int_equal(event->time_ns, fields & PERF_SAMPLE_TIME ? 5 : 0);
		assert_int_equal(event->cpu, fields & PERF_SAMPLE_CPU ? 3 : EVENT_NO_ID);
	}
}

TEST(sources_with_different_fields_are_told_apart)
{
	const uint64_t shared = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	AUTO_BUILDER builder = { 0 };
	AUTO_READING got = { 0 };

	builder_source(&builder, "a", shared);
	builder_source(&builder, "offcpu-time", shared | PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD);
	SAMPLE(&builder, .time_ns = 9);
	SAMPLE(&builder, .source = 1, .time_ns = 8, .runtime_addr = 99, .period = 2);
	reading_of_builder(&got, &builder);
	assert_lines(&got, "8 7/7 #1 sample 63 period 2 off\n9 7/7 #0 sample 0 period 1000\n");
}

TEST(a_group_read_gives_each_member_its_delta)
{
	for (int i = 0; i < 4; i++) {
		AUTO_BUILDER builder = { .layout.big_endian = i & 1 };
		AUTO_READING got = { 0 };

		builder_source(&builder, "leader", USUAL_FIELDS | PERF_SAMPLE_READ)->read_format =
			i & 2 ? 0x1f : PERF_FORMAT_GROUP | PERF_FORMAT_ID;
		builder_source(&builder, "member", USUAL_FIELDS);
		SAMPLE(&builder, .time_ns = 3, .counts = { 45, 9 });
		SAMPLE(&builder, .time_ns = 1, .counts = { 10, 5 });
		SAMPLE(&builder, .time_ns = 2, .counts = { 30, 5 });
		reading_of_builder(&got, &builder);
		assert_lines(&got, "1 7/7 #0 sample 0 period 10\n1 7/7 #1 sample 0 period 5\n"
				   "2 7/7 #0 sample 0 period 20\n"
				   "3 7/7 #0 sample 0 period 15\n3 7/7 #1 sample 0 period 4\n");
	}
}

TEST(unnamed_sources_get_the_names_that_perf_gives)
{
	static const struct {
		uint64_t type, config;
		bool is_user_only;
		const char *name;
	} cases[] = {
		{ PERF_TYPE_HARDWARE, 0, false, "cycles" },
		{ PERF_TYPE_HARDWARE, UINT64_C(7) << 32 | 1, false, "instructions" },
		{ PERF_TYPE_SOFTWARE, 0, true, "cpu-clock:uH" },
		{ PERF_TYPE_HW_CACHE, 0x10002, false, "LLC-load-misses" },
		{ PERF_TYPE_RAW, 0x1cd, false, "raw 0x1cd" },
		{ PERF_TYPE_TRACEPOINT, 47, false, "tracepoint 47" },
		{ PERF_TYPE_TRACEPOINT, 48, false, "updated" },
	};
	AUTO_BUILDER builder = { .layout.big_endian = true };
	AUTO_READING got = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct perf_event_attr *attr = builder_source(&builder, NULL, USUAL_FIELDS);

		attr->type = cases[i].type;
		attr->config = cases[i].config;
		attr->exclude_kernel = attr->exclude_hv = cases[i].is_user_only;
	}
	put_words(&builder, 78, 0, 3, (uint64_t[]){ 2, BUILT_ID_BASE + 6, 0x7570646174656400 });
	reading_of_builder(&got, &builder);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(NAME_OF(got, i), cases[i].name);
}

TEST(build_ids_come_first_and_guests_are_left_out)
{
	AUTO_BUILDER builder = { 0 };
	AUTO_READING got = { 0 };
	struct field_writer table = builder_feature(&builder, WRITTEN_BUILD_ID);

	builder_source(&builder, "e", USUAL_FIELDS);
	builder_mmap(&builder, PERF_RECORD_MISC_GUEST_KERNEL, 1, "/guest");
	builder_mmap(&builder, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_BUILD_ID, 2, "/a");
	builder_mmap(&builder, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_DATA, 3, "/b");
	builder_build_id(builder_records(&builder), PERF_RECORD_MISC_USER | 1 << 15, "/late");
	builder_build_id(table, PERF_RECORD_MISC_GUEST_KERNEL, "[kernel.kallsyms]");
	builder_build_id(table, PERF_RECORD_MISC_USER, "/old");
	reading_of_builder(&got, &builder);
	assert_lines(&got, "identity /old 4142434445464748494a4b4c4d4e4f5051525354\n"
			   "identity /late 4142\n"
			   "2 7/7 #0 mmap /a 400000+10000@2000 code 0 61626364\n"
			   "3 7/7 #0 mmap /b 400000+10000@2000 data 1234 \n");
}

TEST(tasks_and_kernel_code_are_read)
{
	AUTO_BUILDER builder = { .layout.big_endian = true };
	AUTO_READING got = { 0 };

	builder_source(&builder, "e", USUAL_FIELDS);
	put_words(&builder, PERF_RECORD_FORK, 0, 3, (uint64_t[]){ 0x100000002, 0x300000004, 0 });
	put_words(&builder, PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, 0, NULL);
	put_words(&builder, PERF_RECORD_KSYMBOL, 0, 3,
		  (uint64_t[]){ 0xf000, 0x2000010001, 0x6270660000000000 });
	reading_of_builder(&got, &builder);
	assert_lines(&got, "0 1/3 #0 fork from 2/4\n0 7/7 #0 switch out\n"
			   "0 7/7 #0 ksymbol bpf@f000+20 removed\n");
}

TEST(what_is_lost_or_unknown_is_counted)
{
	AUTO_BUILDER builder = { 0 };
	AUTO_READING got = { 0 };

	builder_source(&builder, "e", USUAL_FIELDS);
	put_words(&builder, PERF_RECORD_LOST, 0, 2, (uint64_t[]){ BUILT_ID_BASE, 30 });
	put_words(&builder, PERF_RECORD_LOST_SAMPLES, 0, 1, (uint64_t[]){ 32 });
	put_words(&builder, PERF_RECORD_THROTTLE, 0, 3, (uint64_t[]){ 1, 2, 3 });
	SAMPLE(&builder, .time_ns = 1);
	put_words(&builder, 200, 0, 1, (uint64_t[]){ 1 });
	put_words(&builder, 0x12345678, 0, 0, NULL);
	put_words(&builder, 71, 0, 5, (uint64_t[]){ 600000, 0, 0, 0, 0 });
	memset(buffer_extend(&builder.records, 600000), 0xff, 600000);
	SAMPLE(&builder, .time_ns = 2);
	put_u64(builder_feature(&builder, 99), 1);
	reading_of_builder(&got, &builder);
	assert_intact(&got);
	assert_int_equal(got.sample_count, 2);
	assert_int_equal(got.health->lost_samples, 32);
	assert_int_equal(got.health->throttles, 1);
	assert_int_equal(got.health->unknown_records, 2);
	assert_int_equal(got.health->unknown_features, 1);
	assert_int_equal(got.health->hardware_trace_bytes, 600000);
}

TEST(notes_come_before_the_samples_of_their_round)
{
	AUTO_BUILDER builder = { 0 };
	AUTO_READING got = { 0 };
	CLEANUP(note_writer_release)
	struct note_writer notes = { .records = builder_records(&builder) };

	builder_source(&builder, NULL, USUAL_FIELDS);
	SAMPLE(&builder, .time_ns = 1);
	note_source_name(&notes, 0, "noted");
	note_kernel_symbols(&notes, &(struct recorded_symbol){ 0x10, 4, "idle" }, 1);
	note_writer_end_round(&notes);
	reading_of_builder(&got, &builder);
	assert_lines(&got, "symbols [kernel.kallsyms] idle@10+4\n1 7/7 #0 sample 0 period 0\n");
	assert_string_equal(NAME_OF(got, 0), "noted");
	assert_int_equal(got.info->producer, PRODUCER_PERFRIG);
}

TEST(without_times_on_every_record_the_order_of_the_file_stays)
{
	AUTO_BUILDER builder = { .layout = { .has_old_magic = true, .attr_size = 64 } };
	AUTO_READING got = { 0 };

	builder_source(&builder, NULL, USUAL_FIELDS)->sample_id_all = 0;
	SAMPLE(&builder, .time_ns = 9);
	builder_comm(&builder, 7, 0, "next");
	reading_of_builder(&got, &builder);
	assert_lines(&got, "9 7/7 #0 sample 0 period 0\n0 7/7 #0 comm next\n");
}

/* One CPU's 40 MB come before the other's first record, with no round between. */
static void read_far_apart(struct reading *reading, uint32_t compressed_type)
{
	AUTO_BUILDER builder = { .layout.compressed_type = compressed_type };

	builder_source(&builder, "e", USUAL_FIELDS | PERF_SAMPLE_STACK_USER);
	for (uint64_t i = 0; i < 680; i++)
		SAMPLE(&builder, .time_ns = 10 + i, .stack_size = 60000);
	builder_comm(&builder, 7, 5, "first");
	reading_of_builder(reading, &builder);
	assert_int_equal(reading->sample_count, 680);
}

TEST(a_file_is_ordered_over_more_than_is_kept_in_memory)
{
	AUTO_READING got = { 0 };

	read_far_apart(&got, 0);
	assert_intact(&got);
	assert_string_equal(got.events.items[0].line, "5 7/7 #0 comm first");
	for (size_t i = 1; i < got.events.count; i++)
		assert_int_equal(got.events.items[i].event.time_ns, 9 + i);
	assert_true(recording_progress(got.recording) == 1);
}

TEST(what_cannot_be_ordered_is_counted)
{
	AUTO_READING got = { 0 };

	read_far_apart(&got, 81);
	assert_int_equal(got.health->misordered_records, 1);
}

TEST(a_stream_may_be_cut_anywhere)
{
	uint64_t seed = 3;

	for (int i = 0; i < 12; i++) {
		AUTO_BUILDER builder = { .layout = { .big_endian = i & 1,
						     .is_pipe_mode = true,
						     .compressed_type = i & 2 ? 83 : 0 } };
		AUTO_BUFFER file = { 0 };
		AUTO_READING expected = { 0 };
		AUTO_READING got = { .recording = recording_open_stream("stream") };

		builder_typical(&builder, i < 8 ? 5 : 400, i);
		builder_finish(&builder, &file);
		reading_of_builder(&expected, &builder);
		for (struct cursor rest = cursor_over(buffer_bytes(&file), false); rest.left;) {
			size_t size = 1 + random_next(&seed) % (i < 4 ? 3 : 3000);

			recording_feed(got.recording, cursor_bytes(&rest, MIN(size, rest.left)));
			assert_ok(reading_drain(&got));
		}
		assert_in_range(got.sample_count, expected.sample_count / 2, expected.sample_count);
		recording_feed_end(got.recording);
		assert_ok(reading_drain(&got));
		assert_intact(&got);
		assert_same_events(&got, &expected);
	}
}

TEST(the_files_of_a_directory_are_merged)
{
	AUTO_BUILDER builder = { 0 };
	AUTO_BUFFER header = { 0 };
	const char *directory = scratch_path("threads");

	assert_int_equal(mkdir(directory, 0700), 0);
	builder_source(&builder, "e", USUAL_FIELDS);
	put_u64(builder_feature(&builder, 24), 1);
	builder_comm(&builder, 7, 0, "app");
	builder_finish(&builder, &header);

	const char *paths[] = { directory, scratch_file("threads/data", header.data, header.size) };

	for (uint64_t i = 0; i < 2; i++) {
		buffer_truncate(&builder.records, 0);
		SAMPLE(&builder, .time_ns = 2 - i);
		builder_round(&builder);
		builder_round(&builder);
		SAMPLE(&builder, .time_ns = 3 + i);
		scratch_file(i ? "threads/data.1" : "threads/data.0", builder.records.data,
			     builder.records.size);
	}
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		AUTO_READING got = { 0 };

		assert_ok(reading_of_path(&got, paths[i]));
		assert_intact(&got);
		assert_int_equal(got.events.count, 5);
		for (size_t j = 0; j < got.events.count; j++)
			assert_int_equal(got.events.items[j].event.time_ns, j);
	}
}

TEST(what_is_written_reads_back_the_same)
{
	for (int i = 0; i < 16; i++) {
		AUTO_BUILDER builder = { .layout = { .big_endian = i & 1, .is_pipe_mode = true } };
		AUTO_BUFFER stream = { 0 };
		AUTO_READING expected = { 0 };
		AUTO_READING got = { 0 };
		AUTO(writer) *writer = NULL;
		const char *path = scratch_path("written.data");
		bool is_finished = i & 4;

		builder_typical(&builder, 1 + 10 * i, i);
		builder_finish(&builder, &stream);
		reading_of_builder(&expected, &builder);
		assert_ok(writer_open(path, i & 2, &writer));
		assert_ok(writer_write(writer, buffer_bytes(&stream)));
		assert_ok(is_finished ? writer_finish(writer) : NULL);
		assert_ok(reading_of_path(&got, path));
		assert_same_events(&got, &expected);
		assert_int_equal(got.health->is_cut, !is_finished);
		assert_int_equal(got.health->damaged_bytes, 0);
	}
}

TEST(records_past_4_gib_are_read)
{
	const uint64_t hole_size = UINT64_C(5) << 30;
	AUTO_BUILDER builder = { .layout.is_pipe_mode = true };
	AUTO_BUFFER start = { 0 };
	AUTO_READING got = { 0 };

	builder_source(&builder, "e", USUAL_FIELDS);
	put_words(&builder, 71, 0, 5, (uint64_t[]){ hole_size, 0, 0, 0, 0 });
	builder_finish(&builder, &start);
	buffer_truncate(&builder.records, 0);
	SAMPLE(&builder, .time_ns = 1);

	const char *path = scratch_file("large.data", start.data, start.size);
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);

	assert_int_equal(
		pwrite(fd, builder.records.data, builder.records.size, start.size + hole_size),
		builder.records.size);
	assert_ok(reading_of_path(&got, path));
	assert_intact(&got);
	assert_lines(&got, "1 7/7 #0 sample 0 period 0\n");
}

RUN_TESTS(cmocka_unit_test(records_past_4_gib_are_read),
	  cmocka_unit_test(what_is_written_reads_back_the_same),
	  cmocka_unit_test(every_layout_gives_the_same_events),
	  cmocka_unit_test(a_mapping_without_protection_and_flags_is_no_damage),
	  cmocka_unit_test(any_mix_of_sample_fields_is_read),
	  cmocka_unit_test(sources_with_different_fields_are_told_apart),
	  cmocka_unit_test(a_group_read_gives_each_member_its_delta),
	  cmocka_unit_test(unnamed_sources_get_the_names_that_perf_gives),
	  cmocka_unit_test(build_ids_come_first_and_guests_are_left_out),
	  cmocka_unit_test(tasks_and_kernel_code_are_read),
	  cmocka_unit_test(what_is_lost_or_unknown_is_counted),
	  cmocka_unit_test(notes_come_before_the_samples_of_their_round),
	  cmocka_unit_test(without_times_on_every_record_the_order_of_the_file_stays),
	  cmocka_unit_test(a_file_is_ordered_over_more_than_is_kept_in_memory),
	  cmocka_unit_test(what_cannot_be_ordered_is_counted),
	  cmocka_unit_test(a_stream_may_be_cut_anywhere),
	  cmocka_unit_test(the_files_of_a_directory_are_merged))
