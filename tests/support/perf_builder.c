#include "perf_builder.h"

#include <zstd.h>

#include "unit.h"

#define BUILT_PID 7
#define PACKED_PIECE_SIZE 1001 /* so that pieces end inside records */

struct field_writer builder_records(struct perf_builder *builder)
{
	return (struct field_writer){ &builder->records, builder->layout.big_endian };
}

struct field_writer builder_feature(struct perf_builder *builder, unsigned int feature)
{
	return (struct field_writer){ &builder->features[feature], builder->layout.big_endian };
}

struct perf_event_attr *builder_source(struct perf_builder *builder, const char *name,
				       uint64_t fields)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = builder->sources.count,
					.sample_period = 1000,
					.sample_type = fields,
					.sample_id_all = 1,
					.exclude_guest = 1,
					.sample_regs_user = 0x15,
					.sample_regs_intr = 0x3 };

	vector_push(&builder->sources, (struct event_source){ .name = name, .attr = attr });
	return &vector_last(&builder->sources)->attr;
}

static void put_if(struct field_writer out, uint64_t is_present, uint64_t value)
{
	if (is_present)
		put_u64(out, value);
}

static void put_pair_if(struct field_writer out, uint64_t is_present, uint32_t a, uint32_t b)
{
	if (is_present) {
		put_u32(out, a);
		put_u32(out, b);
	}
}

static void put_series(struct field_writer out, uint64_t first, size_t count)
{
	for (size_t i = 0; i < count; i++)
		put_u64(out, first + i);
}

static void put_counts(struct field_writer out, uint64_t format, const uint64_t *counts)
{
	bool is_group = format & PERF_FORMAT_GROUP;

	put_u64(out, is_group ? 2 : counts[0]);
	put_if(out, format & PERF_FORMAT_TOTAL_TIME_ENABLED, 11);
	put_if(out, format & PERF_FORMAT_TOTAL_TIME_RUNNING, 12);
	for (size_t i = 0; i < (is_group ? 2 : 1); i++) {
		put_if(out, is_group, counts[i]);
		put_if(out, format & PERF_FORMAT_ID, BUILT_ID_BASE + i);
		put_if(out, format & 1 << 4, 0);
	}
}

static void put_sized_fields(struct field_writer out, const struct perf_event_attr *attr,
			     const struct built_sample *sample)
{
	uint64_t fields = attr->sample_type;

	if (fields & PERF_SAMPLE_CALLCHAIN) {
		put_u64(out, sample->chain_length);
		put_if(out, sample->chain_length, PERF_CONTEXT_USER);
		put_series(out, BUILT_CHAIN_BASE, MAX(sample->chain_length, 1) - 1);
	}
	if (fields & PERF_SAMPLE_RAW) {
		put_u32(out, 4);
		put_string(out, "raw");
	}
	if (fields & PERF_SAMPLE_BRANCH_STACK) {
		put_u64(out, 2);
		put_if(out, attr->branch_sample_type & 1 << 17, 9);
		put_series(out, 1, attr->branch_sample_type & 1 << 19 ? 8 : 6);
	}
	if (fields & PERF_SAMPLE_REGS_USER) {
		put_u64(out, sample->stack_size ? PERF_SAMPLE_REGS_ABI_32 : 0);
		put_series(out, 50, sample->stack_size ? 3 : 0);
	}
	if (fields & PERF_SAMPLE_STACK_USER) {
		put_u64(out, sample->stack_size);
		memset(buffer_extend(out.buffer, sample->stack_size), 's', sample->stack_size);
		put_if(out, sample->stack_size, sample->stack_size / 2);
	}
}

void builder_sample(struct perf_builder *builder, struct built_sample sample)
{
	const struct perf_event_attr *attr = &builder->sources.items[sample.source].attr;
	struct field_writer out = builder_records(builder);
	size_t start = put_record_start(out, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
	uint64_t fields = attr->sample_type, id = BUILT_ID_BASE + sample.source;

	put_if(out, fields & PERF_SAMPLE_IDENTIFIER, id);
	put_if(out, fields & PERF_SAMPLE_IP, sample.runtime_addr);
	put_pair_if(out, fields & PERF_SAMPLE_TID, BUILT_PID, sample.tid);
	put_if(out, fields & PERF_SAMPLE_TIME, sample.time_ns);
	put_if(out, fields & PERF_SAMPLE_ADDR, 0xadd);
	put_if(out, fields & PERF_SAMPLE_ID, id);
	put_if(out, fields & PERF_SAMPLE_STREAM_ID, 99);
	put_pair_if(out, fields & PERF_SAMPLE_CPU, 3, 0);
	put_if(out, fields & PERF_SAMPLE_PERIOD, sample.period);
	if (fields & PERF_SAMPLE_READ)
		put_counts(out, attr->read_format, sample.counts);
	put_sized_fields(out, attr, &sample);
	put_if(out, fields & PERF_SAMPLE_WEIGHT_TYPE, 21);
	put_if(out, fields & PERF_SAMPLE_DATA_SRC, 22);
	put_if(out, fields & PERF_SAMPLE_TRANSACTION, 23);
	put_series(out, PERF_SAMPLE_REGS_ABI_64, fields & PERF_SAMPLE_REGS_INTR ? 3 : 0);
	put_if(out, fields & PERF_SAMPLE_PHYS_ADDR, 24);
	put_if(out, fields & PERF_SAMPLE_CGROUP, 25);
	put_if(out, fields & PERF_SAMPLE_DATA_PAGE_SIZE, 26);
	put_if(out, fields & PERF_SAMPLE_CODE_PAGE_SIZE, 27);
	put_series(out, 32, fields & PERF_SAMPLE_AUX ? 5 : 0);
	put_record_end(out, start);
}

void builder_end_record(struct perf_builder *builder, size_t start, uint32_t tid, uint64_t time_ns)
{
	const struct perf_event_attr *attr = &builder->sources.items[0].attr;
	uint64_t fields = attr->sample_id_all ? attr->sample_type : 0;
	struct field_writer out = builder_records(builder);

	put_pair_if(out, fields & PERF_SAMPLE_TID, BUILT_PID, tid);
	put_if(out, fields & PERF_SAMPLE_TIME, time_ns);
	put_if(out, fields & PERF_SAMPLE_ID, BUILT_ID_BASE);
	put_if(out, fields & PERF_SAMPLE_STREAM_ID, 99);
	put_pair_if(out, fields & PERF_SAMPLE_CPU, 3, 0);
	put_if(out, fields & PERF_SAMPLE_IDENTIFIER, BUILT_ID_BASE);
	put_record_end(out, start);
}

void builder_mmap(struct perf_builder *builder, uint16_t misc, uint64_t time_ns, const char *path)
{
	struct field_writer out = builder_records(builder);
	size_t start = put_record_start(out, PERF_RECORD_MMAP2, misc);

	put_pair_if(out, true, BUILT_PID, BUILT_PID);
	put_u64(out, 0x400000);
	put_u64(out, 0x10000);
	put_u64(out, 0x2000);
	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		buffer_append(out.buffer, "\4\0\0\0abcdefghijklmnopqrst", 24);
	} else {
		put_pair_if(out, true, 8, 1);
		put_series(out, 1234, 2);
	}
	put_pair_if(out, true, misc & PERF_RECORD_MISC_MMAP_DATA ? 1 : 5, 2);
	put_padded_string(out, path);
	builder_end_record(builder, start, BUILT_PID, time_ns);
}

void builder_comm(struct perf_builder *builder, uint32_t tid, uint64_t time_ns, const char *name)
{
	struct field_writer out = builder_records(builder);
	size_t start = put_record_start(out, PERF_RECORD_COMM, 0);

	put_pair_if(out, true, BUILT_PID, tid);
	put_padded_string(out, name);
	builder_end_record(builder, start, tid, time_ns);
}

void builder_round(struct perf_builder *builder)
{
	struct field_writer out = builder_records(builder);

	put_record_end(out, put_record_start(out, TOOL_RECORD_FINISHED_ROUND, 0));
}

void builder_build_id(struct field_writer out, uint16_t misc, const char *path)
{
	size_t start = put_record_start(out, TOOL_RECORD_BUILD_ID, misc);

	put_u32(out, UINT32_MAX);
	buffer_append(out.buffer, "ABCDEFGHIJKLMNOPQRST\2\0\0", 24);
	put_padded_string(out, path);
	put_record_end(out, start);
}

void builder_typical(struct perf_builder *builder, unsigned int rounds, uint64_t seed)
{
	uint64_t times_ns[2] = { 1000, 1001 };

	builder_source(builder, "cpu-clock", USUAL_FIELDS);
	builder_source(builder, "task-clock",
		       USUAL_FIELDS | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
	builder_comm(builder, BUILT_PID, 0, "app");
	builder_mmap(builder, PERF_RECORD_MISC_USER, 0, "/bin/app");
	for (unsigned int round = 1; round <= rounds; round++) {
		for (uint64_t cpu = 0; cpu < 2; cpu++) {
			for (; times_ns[cpu] < (round + 1) * 1000 + cpu * 300;
			     times_ns[cpu] += 2 * (20 + random_next(&seed) % 100)) {
				struct built_sample sample = { .tid = BUILT_PID,
							       .time_ns = times_ns[cpu] };

				sample.source = random_next(&seed) % 2;
				sample.runtime_addr = 0x400000 + random_next(&seed) % 0x10000;
				sample.period = 1 + random_next(&seed) % 1000;
				sample.chain_length = random_next(&seed) % 9;
				sample.stack_size = random_next(&seed) % 4 * 16;
				builder_sample(builder, sample);
			}
		}
		builder_round(builder);
	}
}

static uint32_t attr_size_of(const struct perf_builder *builder)
{
	return builder->layout.attr_size ? builder->layout.attr_size
					 : sizeof(struct perf_event_attr);
}

static void put_attr(struct field_writer out, const struct perf_event_attr *attr, uint32_t size)
{
	const bool flags[] = {
		[1] = attr->inherit,	   [4] = attr->exclude_user, [5] = attr->exclude_kernel,
		[6] = attr->exclude_hv,	   [10] = attr->freq,	     [18] = attr->sample_id_all,
		[20] = attr->exclude_guest
	};
	size_t start = out.buffer->size;
	uint64_t bits = 0;

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		bits |= (uint64_t)flags[i] << (out.big_endian ? 63 - i : i);
	put_pair_if(out, true, attr->type, size);
	put_u64(out, attr->config);
	put_u64(out, attr->sample_period);
	put_u64(out, attr->sample_type);
	put_u64(out, attr->read_format);
	put_u64(out, bits);
	memset(buffer_extend(out.buffer, 24), 0, 24);
	put_u64(out, attr->branch_sample_type);
	put_u64(out, attr->sample_regs_user);
	put_u64(out, 0);
	put_u64(out, attr->sample_regs_intr);
	memset(buffer_extend(out.buffer, size), 0, size);
	buffer_truncate(out.buffer, start + size);
}

/* Appends the feature's contents, if it has any. */
static void put_feature(const struct perf_builder *builder, unsigned int feature,
			struct field_writer out)
{
	buffer_append(out.buffer, builder->features[feature].data, builder->features[feature].size);
	if (feature == WRITTEN_HOSTNAME)
		put_sized_string(out, "board");
	if (feature == WRITTEN_ARCH)
		put_sized_string(out, out.big_endian ? "mips" : "armv7l");
	if (feature == WRITTEN_COMPRESSED && builder->layout.compressed_type) {
		put_pair_if(out, true, 0, 1);
		put_pair_if(out, true, 1, 1);
		put_u32(out, 1 << 20);
	}
	if (feature != WRITTEN_EVENT_DESCRIPTION || !builder->sources.items[0].name)
		return;
	put_pair_if(out, true, builder->sources.count, attr_size_of(builder));
	for (size_t i = 0; i < builder->sources.count; i++) {
		put_attr(out, &builder->sources.items[i].attr, attr_size_of(builder));
		put_u32(out, 1);
		put_sized_string(out, builder->sources.items[i].name);
		put_u64(out, BUILT_ID_BASE + i);
	}
}

/* As perf does: one frame that is flushed but never ended, in records that are not padded. */
static void put_compressed(const struct perf_builder *builder, struct field_writer out)
{
	uint32_t type = builder->layout.compressed_type;
	ZSTD_CStream *zstd = ZSTD_createCStream();

	for (size_t done = 0; done < builder->records.size; done += PACKED_PIECE_SIZE) {
		uint8_t packed[2 * PACKED_PIECE_SIZE] = { 0 };
		ZSTD_inBuffer input = { builder->records.data + done,
					MIN(builder->records.size - done, PACKED_PIECE_SIZE), 0 };
		ZSTD_outBuffer output = { packed, sizeof(packed), 0 };

		assert_int_equal(ZSTD_compressStream2(zstd, &output, &input, ZSTD_e_flush), 0);

		bool is_padded = type != TOOL_RECORD_COMPRESSED;
		size_t size = is_padded ? (output.pos + 7) / 8 * 8 : output.pos;

		put_u32(out, type);
		put_u16(out, 0);
		put_u16(out, size + (is_padded ? 16 : 8));
		put_if(out, is_padded, output.pos);
		buffer_append(out.buffer, packed, size);
	}
	ZSTD_freeCStream(zstd);
}

static void put_data(const struct perf_builder *builder, struct field_writer out)
{
	if (builder->layout.compressed_type)
		put_compressed(builder, out);
	else
		buffer_append(out.buffer, builder->records.data, builder->records.size);
}

static void finish_pipe(const struct perf_builder *builder, struct field_writer out)
{
	put_u64(out, WRITER_PIPE_HEADER_SIZE);
	for (size_t i = 0; i < builder->sources.count; i++) {
		size_t start = put_record_start(out, TOOL_RECORD_ATTR, 0);

		put_attr(out, &builder->sources.items[i].attr, attr_size_of(builder));
		put_u64(out, BUILT_ID_BASE + i);
		put_record_end(out, start);
	}
	for (unsigned int feature = 0; feature < ARRAY_SIZE(builder->features); feature++) {
		size_t start = put_feature_start(out, feature);

		put_feature(builder, feature, out);
		if (out.buffer->size == start + 16)
			buffer_truncate(out.buffer, start);
		else
			put_record_end(out, start);
	}
	put_data(builder, out);
}

static void finish_file(const struct perf_builder *builder, struct field_writer out)
{
	AUTO_BUFFER data = { 0 };
	AUTO_BUFFER features = { 0 };
	AUTO_VECTOR(size_t) sizes = { 0 };
	uint64_t bits[4] = { 0 };
	size_t count = builder->sources.count, stride = attr_size_of(builder) + 16;
	size_t ids_at = 104, attrs_at = ids_at + 8 * count, data_at = attrs_at + stride * count;

	put_data(builder, (struct field_writer){ &data, out.big_endian });
	for (unsigned int feature = 0; feature < ARRAY_SIZE(builder->features); feature++) {
		size_t start = features.size;

		put_feature(builder, feature, (struct field_writer){ &features, out.big_endian });
		if (features.size > start) {
			vector_push(&sizes, features.size - start);
			bits[feature / 64] |= UINT64_C(1) << feature % 64;
		}
	}

	const uint64_t header[] = {
		104, stride, attrs_at, stride * count, data_at, data.size, 0, 0
	};

	for (size_t i = 0; i < ARRAY_SIZE(header); i++)
		put_u64(out, header[i]);
	for (size_t i = 0; i < ARRAY_SIZE(bits); i++) {
		put_pair_if(out, builder->layout.has_short_words, bits[i], bits[i] >> 32);
		put_if(out, !builder->layout.has_short_words, bits[i]);
	}
	put_series(out, BUILT_ID_BASE, count);
	for (size_t i = 0; i < count; i++) {
		put_attr(out, &builder->sources.items[i].attr, attr_size_of(builder));
		put_u64(out, ids_at + 8 * i);
		put_u64(out, 8);
	}
	buffer_append(out.buffer, data.data, data.size);
	for (size_t i = 0, at = out.buffer->size + 16 * sizes.count; i < sizes.count;
	     at += sizes.items[i++]) {
		put_u64(out, at);
		put_u64(out, sizes.items[i]);
	}
	buffer_append(out.buffer, features.data, features.size);
}

void builder_finish(const struct perf_builder *builder, struct buffer *file)
{
	struct field_writer out = { file, builder->layout.big_endian };

	if (builder->layout.has_old_magic)
		buffer_append_string(file, "PERFFILE");
	else
		put_u64(out, WRITER_MAGIC);
	(builder->layout.is_pipe_mode ? finish_pipe : finish_file)(builder, out);
}

void builder_release(struct perf_builder *builder)
{
	vector_release(&builder->sources);
	buffer_release(&builder->records);
	for (size_t i = 0; i < ARRAY_SIZE(builder->features); i++)
		buffer_release(&builder->features[i]);
}
