#include <zstd.h>

#include "base/string_table.h"
#include "support/reading.h"
#include "support/unit.h"

enum {
	DATA_OFFSET_AT = 40,
	DATA_SIZE_AT = 48,
	FEATURE_BITS_AT = 72,
	LARGEST_SAMPLE = 240,
	SMALLEST_SAMPLE = 64,
};

struct original {
	struct perf_builder builder;
	struct buffer file;
	struct reading reading;
	struct string_table lines;
};

static void original_make(struct original *original, struct perf_layout layout, unsigned int rounds)
{
	original->builder.layout = layout;
	builder_typical(&original->builder, rounds, 5);
	builder_finish(&original->builder, &original->file);
	reading_of_builder(&original->reading, &original->builder);
	vector_for_each (event, &original->reading.events)
		string_table_intern(&original->lines, event->line);
}

static void original_release(struct original *original)
{
	builder_release(&original->builder);
	buffer_release(&original->file);
	reading_release(&original->reading);
	string_table_release(&original->lines);
}
#define AUTO_ORIGINAL CLEANUP(original_release) struct original

static void assert_nothing_invented(const struct reading *got, struct original *original)
{
	AUTO_STRING_TABLE seen = { 0 };
	uint32_t number;

	vector_for_each (event, &got->events) {
		if (!string_table_find(&original->lines, event->line, &number))
			fail_msg("invented: %s", event->line);
		string_table_intern(&seen, event->line);
	}
	assert_int_equal(seen.strings.count, got->events.count);
}

static uint64_t header_field(const struct buffer *file, size_t at)
{
	struct cursor cursor = cursor_over(buffer_bytes(file), false);

	cursor_skip(&cursor, at);
	return cursor_u64(&cursor);
}

static void set_header_field(struct buffer *file, size_t at, uint64_t value)
{
	for (size_t i = 0; i < 8; i++)
		file->data[at + i] = (char)(value >> 8 * i);
}

static size_t whole_samples_in(const struct buffer *records, size_t size)
{
	struct cursor rest = cursor_over(buffer_bytes(records), false);
	size_t count = 0;

	for (rest.left = MIN(rest.left, size); !rest.failed;) {
		uint32_t type = cursor_u32(&rest);

		cursor_skip(&rest, (cursor_u32(&rest) >> 16) - 8);
		count += !rest.failed && type == PERF_RECORD_SAMPLE;
	}
	return count;
}

TEST(any_prefix_gives_a_subset)
{
	static const struct perf_layout layouts[] = {
		{ .attr_size = 0 },
		{ .is_pipe_mode = true, .big_endian = true },
		{ .compressed_type = 81 },
		{ .is_pipe_mode = true, .compressed_type = 83 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
		AUTO_ORIGINAL original = { 0 };
		size_t most = 0;

		original_make(&original, layouts[i], 2);

		size_t data_at =
			layouts[i].is_pipe_mode ? 16 : header_field(&original.file, DATA_OFFSET_AT);

		for (size_t size = 0; size < original.file.size; size++) {
			AUTO_READING got = { 0 };
			AUTO(error) *error = reading_of_bytes(
				&got, (struct bytes){ (uint8_t *)original.file.data, size });

			assert_int_equal(error != NULL, size < data_at);
			if (error)
				continue;
			assert_nothing_invented(&got, &original);
			assert_true(got.sample_count >= most);
			most = got.sample_count;
			/* Only a stream that stops between records looks whole. */
			assert_true(got.health->is_cut ||
				    (layouts[i].is_pipe_mode && size % 8 == 0));
			if (i == 0)
				assert_int_equal(most, whole_samples_in(&original.builder.records,
									size - data_at));
		}
		assert_true(most > original.reading.sample_count / 2);
	}
}

TEST(a_file_that_was_never_finished_gives_every_sample)
{
	for (int i = 0; i < 6; i++) {
		AUTO_ORIGINAL original = { 0 };
		AUTO_READING got = { 0 };

		original_make(&original, (struct perf_layout){ 0 }, 4);

		size_t size = original.builder.records.size;
		const size_t claimed_sizes[] = { 0, 56, size };

		buffer_truncate(&original.file,
				header_field(&original.file, DATA_OFFSET_AT) + size);
		set_header_field(&original.file, DATA_SIZE_AT, claimed_sizes[i / 2]);
		if (i & 1)
			set_header_field(&original.file, FEATURE_BITS_AT, 0);
		assert_ok(reading_of_bytes(&got, buffer_bytes(&original.file)));
		assert_same_events(&got, &original.reading);
		assert_true(got.health->is_cut);
		assert_int_equal(got.health->damaged_bytes, 0);
	}
}

static void spoil(char *bytes, size_t size, int kind, uint64_t *seed)
{
	for (size_t i = 0; i < size; i++)
		bytes[i] = (char)(kind == 0 ? 0 : kind == 1 ? 0xff : random_next(seed));
}

TEST(damage_costs_only_the_samples_that_it_touches)
{
	uint64_t seed = 6;

	for (int order = 0; order < 2; order++) {
		AUTO_ORIGINAL original = { 0 };

		original_make(&original, (struct perf_layout){ .big_endian = order }, 30);
		for (int i = 0; i < 300; i++) {
			AUTO_FREE char *copy = xmemdup(original.file.data, original.file.size);
			AUTO_READING got = { 0 };
			size_t size = LARGEST_SAMPLE + random_next(&seed) % 4000;
			size_t at = 1000 + random_next(&seed) % (original.file.size - 8000);

			spoil(copy + at, size, i % 3, &seed);
			assert_ok(reading_of_bytes(
				&got, (struct bytes){ (uint8_t *)copy, original.file.size }));
			assert_nothing_invented(&got, &original);
			assert_true(got.health->damaged_bytes >= size - 8);
			assert_in_range(original.reading.sample_count - got.sample_count, 1,
					size / SMALLEST_SAMPLE + 3);
		}
	}
}

TEST(a_wrong_size_hides_no_other_record)
{
	static const uint16_t sizes[] = { 0, 7, 60, 128, 0xfff8 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		AUTO_BUILDER builder = { 0 };
		AUTO_READING got = { 0 };

		builder_source(&builder, "e", USUAL_FIELDS);
		for (uint64_t time_ns = 1; time_ns <= 20; time_ns++)
			builder_sample(&builder, (struct built_sample){ .time_ns = time_ns });
		builder.records.data[10 * SMALLEST_SAMPLE + 6] = (char)sizes[i];
		builder.records.data[10 * SMALLEST_SAMPLE + 7] = (char)(sizes[i] >> 8);
		reading_of_builder(&got, &builder);
		assert_in_range(got.sample_count, 18, 19);
		assert_int_equal(got.health->damaged_bytes,
				 (20 - got.sample_count) * SMALLEST_SAMPLE);
	}
}

TEST(old_records_inside_a_stack_copy_are_not_taken_for_new)
{
	AUTO_BUILDER builder = { 0 };
	AUTO_READING got = { 0 };

	builder_source(&builder, "e", USUAL_FIELDS | PERF_SAMPLE_STACK_USER);
	for (uint64_t time_ns = 1; time_ns <= 6; time_ns++)
		builder_sample(&builder, (struct built_sample){ .time_ns = time_ns });

	size_t start = builder.records.size;

	for (uint64_t time_ns = 7; time_ns <= 10; time_ns++)
		builder_sample(&builder,
			       (struct built_sample){ .time_ns = time_ns, .stack_size = 1024 });
	memcpy(builder.records.data + start + 256, builder.records.data, start / 6 * 4);
	memset(builder.records.data + start, 0, 8);
	reading_of_builder(&got, &builder);
	assert_int_equal(got.sample_count, 8);
	assert_int_equal(got.events.items[5].event.time_ns, 8);
}

TEST(nothing_is_trusted_past_damage_in_a_compressed_stream)
{
	AUTO_ORIGINAL original = { 0 };
	uint64_t seed = 7;

	original_make(&original, (struct perf_layout){ .compressed_type = 81 }, 60);
	for (int i = 0; i < 100; i++) {
		AUTO_FREE char *copy = xmemdup(original.file.data, original.file.size);
		AUTO_READING got = { 0 };

		spoil(copy + original.file.size / 2 + 13 * i, 1000, i % 3, &seed);
		assert_ok(reading_of_bytes(&got,
					   (struct bytes){ (uint8_t *)copy, original.file.size }));
		assert_nothing_invented(&got, &original);
		assert_true(got.health->damaged_bytes >= 1000);
		assert_true(got.sample_count > original.reading.sample_count / 3);
	}
}

TEST(a_new_zstd_frame_is_trusted_again)
{
	AUTO_BUILDER builder = { 0 };
	AUTO_READING got = { 0 };
	struct field_writer out = builder_records(&builder);
	size_t starts[8];

	builder_source(&builder, "e", USUAL_FIELDS);
	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		char packed[200];

		starts[i] = out.buffer->size;
		builder_sample(&builder, (struct built_sample){ .time_ns = 1 + i });

		size_t size = ZSTD_compress(packed, sizeof(packed), out.buffer->data + starts[i],
					    SMALLEST_SAMPLE, 1);

		buffer_truncate(out.buffer, starts[i]);
		put_record_start(out, 83, 0);
		put_u64(out, size);
		buffer_append(out.buffer, packed, size);
		put_record_end(out, starts[i]);
	}
	out.buffer->data[starts[2] + 16] = 0;
	reading_of_builder(&got, &builder);
	assert_int_equal(got.sample_count, ARRAY_SIZE(starts) - 1);
	assert_true(got.health->damaged_bytes);
}

TEST(a_compression_bomb_is_refused)
{
	AUTO_BUILDER builder = { 0 };
	AUTO_BUFFER file = { 0 };
	AUTO_READING got = { 0 };
	AUTO_BUFFER plain = { 0 };
	struct field_writer out = builder_records(&builder);
	size_t start = put_record_start(fields_native(&plain), 200, 0);
	char packed[1000];

	memset(buffer_extend(&plain, 65000), 0, 65000);
	put_record_end(fields_native(&plain), start);
	while (plain.size < 1 << 20) {
		AUTO_FREE char *copy = xmemdup(plain.data, plain.size);

		buffer_append(&plain, copy, plain.size);
	}

	size_t size = ZSTD_compress(packed, sizeof(packed), plain.data, plain.size, 3);

	assert_false(ZSTD_isError(size));
	builder_source(&builder, "e", USUAL_FIELDS);
	for (int i = 0; i < 1000; i++) {
		start = put_record_start(out, 83, 0);
		put_u64(out, size);
		buffer_append(out.buffer, packed, size);
		put_record_end(out, start);
	}
	builder_finish(&builder, &file);
	assert_fails_with(reading_of_bytes(&got, buffer_bytes(&file)), "grows more than");
}

RUN_TESTS(cmocka_unit_test(a_new_zstd_frame_is_trusted_again),
	  cmocka_unit_test(any_prefix_gives_a_subset),
	  cmocka_unit_test(a_file_that_was_never_finished_gives_every_sample),
	  cmocka_unit_test(damage_costs_only_the_samples_that_it_touches),
	  cmocka_unit_test(a_wrong_size_hides_no_other_record),
	  cmocka_unit_test(old_records_inside_a_stack_copy_are_not_taken_for_new),
	  cmocka_unit_test(nothing_is_trusted_past_damage_in_a_compressed_stream),
	  cmocka_unit_test(a_compression_bomb_is_refused))
