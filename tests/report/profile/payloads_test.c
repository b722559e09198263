/* A tracepoint's fields stay with their sample after the reader has moved on. */
#include "report/profile/profile.h"
#include "support/perf_builder.h"
#include "support/unit.h"

#define SAMPLES 50

static struct profile *load(bool keep_payloads)
{
	AUTO_BUILDER builder = { 0 };
	AUTO_BUFFER file = { 0 };
	struct profile *profile = NULL;
	struct field_writer out = builder_records(&builder);

	builder_source(&builder, "tracepoint", PERF_SAMPLE_IP | PERF_SAMPLE_RAW);
	for (uint32_t i = 0; i < SAMPLES; i++) {
		size_t start = put_record_start(out, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);

		put_u64(out, BUILT_CHAIN_BASE);
		put_u32(out, sizeof(i));
		buffer_append(out.buffer, &i, sizeof(i));
		put_record_end(out, start);
	}
	builder_finish(&builder, &file);
	assert_ok(profile_load(
		scratch_file(keep_payloads ? "kept.data" : "dropped.data", file.data, file.size),
		&(struct profile_options){ .keep_times = true, .keep_payloads = keep_payloads },
		&profile));
	assert_int_equal(profile->samples.count, SAMPLES);
	return profile;
}

TEST(payloads_are_kept_only_when_asked_for)
{
	AUTO(profile) *kept = load(true);
	AUTO(profile) *dropped = load(false);

	assert_int_equal(dropped->payloads.count, 0);
	assert_int_equal(kept->payloads.count, SAMPLES);
	for (uint32_t i = 0; i < SAMPLES; i++) {
		assert_int_equal(kept->payloads.items[i].size, sizeof(i));
		assert_memory_equal(kept->payloads.items[i].data, &i, sizeof(i));
	}
}

RUN_TESTS(cmocka_unit_test(payloads_are_kept_only_when_asked_for))
