#include "report/profile/live_profile.h"

#include "churn.h"
#include "support/unit.h"

#define SECONDS 400
#define BIRTHS 30
#define SAMPLES 40

static const struct profile_options leaves_only;
static const struct profile_options every_sample = { .keep_times = true };

static struct profile *profile_of(const struct buffer *recording)
{
	struct profile *profile = NULL;

	assert_ok(profile_create(recording_open_stream("churn"), &every_sample, &profile));
	recording_feed(profile->recording, buffer_bytes(recording));
	recording_feed_end(profile->recording);
	AUTO(profile_builder) *builder = profile_builder_create(profile, &every_sample);

	assert_ok(profile_builder_read_all(builder));
	return profile;
}

static void assert_is_end_of(const struct profile *recent, const struct profile *whole)
{
	size_t skipped = whole->samples.count - recent->samples.count;

	for (size_t i = 0; i < recent->samples.count; i++) {
		const struct sample *got = &recent->samples.items[i];
		const struct sample *wanted = &whole->samples.items[skipped + i];

		assert_string_equal(tasks_thread(recent->tasks, got->thread)->comm,
				    tasks_thread(whole->tasks, wanted->thread)->comm);
		assert_string_equal(image_short_name(profile_leaf(recent, got->stack)->image),
				    image_short_name(profile_leaf(whole, wanted->stack)->image));
	}
}

static void check_recent_part(uint64_t seed)
{
	AUTO_BUFFER second = { 0 };
	AUTO_BUFFER all = { 0 };
	AUTO_BUFFER saved = { 0 };
	struct churn churn = { .seed = seed, .id_count = 1000, .out = fields_native(&second) };
	AUTO_LIVE_PROFILE live = { .name = "churn", .options = &every_sample };

	assert_ok(live_profile_start(&live));
	for (uint64_t i = 0; i < SECONDS; i++) {
		churn_second(&churn, BIRTHS, SAMPLES);
		buffer_append(&all, second.data, second.size);
		live_profile_add(&live, buffer_bytes(&second), i * NS_PER_SECOND);
	}
	live_profile_put_recent(&live, &saved);
	AUTO(profile) *recent = profile_of(&saved);
	AUTO(profile) *whole = profile_of(&all);

	assert_int_equal(recent->samples.count, 31 * SAMPLES);
	assert_string_equal(recent->info->hostname, "churner");
	assert_is_end_of(recent, whole);
	assert_in_range(saved.size, 1, all.size / 6);
}

TEST(the_recent_part_names_its_samples_as_the_whole_stream_does)
{
	for (uint64_t seed = 1; seed <= 5; seed++)
		check_recent_part(seed);
}

TEST(renewals_forget_dead_tasks_and_keep_the_faded_weights)
{
	AUTO_BUFFER second = { 0 };
	struct churn churn = { .id_count = 1000, .out = fields_native(&second) };
	AUTO_LIVE_PROFILE live = { .name = "churn", .options = &leaves_only, .fade_factor = 0.5 };

	assert_ok(live_profile_start(&live));
	for (uint64_t i = 0; i < SECONDS; i++) {
		uint64_t period = 0;

		churn_second(&churn, BIRTHS, SAMPLES);
		live_profile_add(&live, buffer_bytes(&second), i * NS_PER_SECOND);
		assert_ok(live_profile_update(&live));
		vector_for_each (sample, &live.profile->samples)
			period += sample->weight.period;
		if (i > 20)
			assert_in_range(period, (2 * SAMPLES - 1) * NS_PER_MS,
					NS_PER_MS * 2 * SAMPLES);
		assert_in_range(tasks_thread_count(live.profile->tasks), 0, 2 * BIRTHS * 180);
		live_profile_age(&live);
	}
}

RUN_TESTS(cmocka_unit_test(the_recent_part_names_its_samples_as_the_whole_stream_does),
	  cmocka_unit_test(renewals_forget_dead_tasks_and_keep_the_faded_weights))
