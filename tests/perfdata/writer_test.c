#include "support/unit.h"

#include "perfdata/read/notes.h"
#include "perfdata/wire/notes_writer.h"
#include "perfdata/write/writer.h"

enum {
	SAMPLE_COUNT = 20000,
	SYMBOL_COUNT = 5000
};

static const struct identity_event identity = {
	.path = "/bin/app",
	.file = { 8, 1, 77 },
	.identity = { .fingerprint = { 3, { 1, 2, 3 } },
		      .segment_count = 1,
		      .segments = { { 4096, 8192, 10, 20, 5 } } },
};

static void put_header(struct field_writer out)
{
	put_u64(out, WRITER_MAGIC);
	put_u64(out, WRITER_PIPE_HEADER_SIZE);
	size_t start = put_record_start(out, TOOL_RECORD_ATTR, 0);

	put_u32(out, PERF_TYPE_SOFTWARE);
	put_u32(out, PERF_ATTR_SIZE_VER0);
	put_u64(out, PERF_COUNT_SW_CPU_CLOCK);
	put_u64(out, 1000);
	put_u64(out, PERF_SAMPLE_IP | PERF_SAMPLE_TIME);
	for (int i = 0; i < 4; i++)
		put_u64(out, 0);
	put_u64(out, 1);
	put_record_end(out, start);
	start = put_feature_start(out, WRITTEN_HOSTNAME);
	put_sized_string(out, "board");
	put_record_end(out, start);
}

static void put_notes(struct field_writer out)
{
	CLEANUP(note_writer_release) struct note_writer notes = { .records = out };
	AUTO_FREE struct recorded_symbol *symbols = xcalloc(SYMBOL_COUNT, sizeof(*symbols));

	for (size_t i = 0; i < SYMBOL_COUNT; i++)
		symbols[i] = (struct recorded_symbol){ UINT64_MAX - i, i, "a_kernel_function" };
	note_text_fact(&notes, FACT_MACHINE, "mips");
	note_number_fact(&notes, FACT_CPU_COUNT, 3);
	note_source_name(&notes, 0, "named-by-a-note");
	note_identity(&notes, &identity);
	note_kernel_symbols(&notes, symbols, SYMBOL_COUNT);
	note_writer_end_round(&notes);
}

static void write_recording(const char *path, bool big_endian, int zstd_level, bool finishes)
{
	AUTO(writer) *writer = NULL;
	AUTO_BUFFER records = { 0 };
	struct field_writer out = { &records, big_endian };
	uint64_t seed = 1;

	assert_ok(writer_open(path, zstd_level, &writer));
	put_header(out);
	put_notes(out);
	for (uint64_t i = 1; i <= SAMPLE_COUNT; i++) {
		size_t start = put_record_start(out, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);

		put_u64(out, random_next(&seed));
		put_u64(out, i);
		put_record_end(out, start);
		if (i == 100 || i == SAMPLE_COUNT) {
			assert_ok(writer_write(writer, buffer_bytes(&records)));
			buffer_truncate(&records, 0);
		}
	}
	if (finishes)
		assert_ok(writer_finish(writer));
}

static void check_identity(const struct identity_event *read)
{
	assert_string_equal(read->path, identity.path);
	assert_memory_equal(&read->file, &identity.file, sizeof(identity.file));
	assert_true(build_id_equal(&read->identity.fingerprint, &identity.identity.fingerprint));
	assert_int_equal(read->identity.segments[0].image_vaddr, 8192);
}

static void check_recording(const char *path, bool is_finished)
{
	AUTO(recording) *recording = NULL;
	const struct event *event;
	uint64_t seed = 1, samples = 0, symbols = 0, identities = 0;

	assert_ok(recording_open(path, &recording));
	for (assert_ok(recording_next(recording, &event)); event;
	     assert_ok(recording_next(recording, &event))) {
		if (event->kind == EVENT_SAMPLE) {
			assert_int_equal(event->sample.runtime_addr, random_next(&seed));
			assert_int_equal(event->time_ns, ++samples);
		} else if (event->kind == EVENT_IDENTITY) {
			check_identity(&event->identity);
			identities++;
		}
		for (size_t i = 0; event->kind == EVENT_SYMBOLS && i < event->symbols.count; i++)
			assert_int_equal(event->symbols.symbols[i].address, UINT64_MAX - symbols++);
	}
	const struct recording_info *info = recording_info(recording);

	assert_int_equal(samples, SAMPLE_COUNT);
	assert_int_equal(symbols, SYMBOL_COUNT);
	assert_int_equal(identities, 1);
	assert_int_equal(info->arch, ARCH_MIPS);
	assert_int_equal(info->cpu_count, 3);
	assert_string_equal(info->sources.items[0].name, "named-by-a-note");
	assert_string_equal(info->hostname, is_finished ? "board" : "");
	assert_int_equal(recording_health(recording)->is_cut, !is_finished);
	assert_int_equal(recording_health(recording)->damaged_bytes, 0);
}

TEST(what_is_written_is_read_in_either_byte_order_compressed_or_unfinished)
{
	for (int choices = 0; choices < 8; choices++) {
		const char *path = scratch_path("perf.data");

		write_recording(path, choices & 1, choices & 2, choices & 4);
		check_recording(path, choices & 4);
	}
}

TEST(malformed_records_are_refused)
{
	AUTO(writer) *writer = NULL;
	AUTO_BUFFER records = { 0 };

	assert_ok(writer_open(scratch_path("malformed"), 0, &writer));
	put_header(fields_native(&records));
	put_record_start(fields_native(&records), PERF_RECORD_SAMPLE, 0);
	assert_fails_with(writer_write(writer, buffer_bytes(&records)), "malformed");
}

/* samply takes the next eight bytes for a header, whatever size the mark gives. */
TEST(a_round_mark_carries_nothing)
{
	AUTO_BUFFER records = { 0 };
	struct note_writer writer = { .records = fields_native(&records) };
	struct perf_event_header last;

	note_text_fact(&writer, FACT_HOSTNAME, "board");
	note_writer_end_round(&writer);
	note_writer_release(&writer);
	assert_non_null(memmem(records.data, records.size, "board", strlen("board")));
	memcpy(&last, records.data + records.size - sizeof(last), sizeof(last));
	assert_int_equal(last.type, TOOL_RECORD_FINISHED_ROUND);
	assert_int_equal(last.size, sizeof(last));
}

static enum note_result read_note(struct bytes payload, struct event *event)
{
	AUTO(note_reader) *reader = note_reader_create();
	struct recording_info info = { 0 };
	struct recording_health health = { 0 };

	note_reader_feed(reader, payload);
	return note_reader_next(reader, &info, &health, event);
}

TEST(notes_of_version_1_stay_readable_and_any_change_is_noticed)
{
	/* The contents "hi" of the path "/a". */
	uint8_t payload[] = { 'p', 'e', 'r', 'f', 'r', 'i', 'g', 1, 0x38, 0x56, 0x39, 0x8f, 6,
			      0,   10,	0,   '/', 'a', 0,   0,	 2, 0,	  0,	0,    'h',  'i' };
	struct bytes bytes = { payload, sizeof(payload) };
	struct event event;

	assert_int_equal(read_note(bytes, &event), NOTE_EVENT);
	assert_int_equal(event.kind, EVENT_CONTENTS);
	assert_string_equal(event.contents.path, "/a");
	assert_memory_equal(event.contents.contents.data, "hi", 2);
	for (size_t i = 0; i < sizeof(payload); i++) {
		payload[i] ^= 4;
		assert_int_equal(read_note(bytes, &event),
				 i < strlen("perfrig") ? NOTE_END : NOTE_DAMAGED);
		payload[i] ^= 4;
	}
}

RUN_TESTS(cmocka_unit_test(what_is_written_is_read_in_either_byte_order_compressed_or_unfinished),
	  cmocka_unit_test(a_round_mark_carries_nothing),
	  cmocka_unit_test(malformed_records_are_refused),
	  cmocka_unit_test(notes_of_version_1_stay_readable_and_any_change_is_noticed))
