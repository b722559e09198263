/* Scaling, spread and ratios, for counters that no machine of the tests has. */
#include "support/unit.h"

#include <linux/perf_event.h>

#include "report/query/count_totals.h"

static struct count add_up(bool follows_tasks, struct cpu_count big, struct cpu_count little)
{
	struct cpu_count cpus[] = { big, little };
	struct count count = { 0 };

	count_add_up(cpus, ARRAY_SIZE(cpus), follows_tasks, &count);
	return count;
}

/* The members are: whether it has the event, the value, and the enabled, running and present time.
 */
#define CPU(...) ((struct cpu_count){ __VA_ARGS__ })

TEST(each_cpu_is_scaled_by_itself)
{
	struct count count =
		add_up(true, CPU(true, 600, 900, 600, 600), CPU(true, 100, 700, 200, 400));

	assert_int_equal(count.value, 800);
	assert_int_equal(count.enabled_ns, 1000);
	assert_int_equal(count.running_ns, 800);
	assert_int_equal(add_up(false, CPU(true, 10, 100, 100, 0), CPU(true, 99, 100, 99, 0)).value,
			 110);
}

TEST(time_on_the_other_cores_is_not_taken_for_turns)
{
	struct count both =
		add_up(true, CPU(true, 600, 1000, 590, 600), CPU(true, 100, 1000, 400, 400));
	struct count one = add_up(true, CPU(true, 600, 1000, 600, 600), CPU(false, 0, 0, 0, 400));

	assert_int_equal(both.value, 700);
	assert_int_equal(both.running_ns, both.enabled_ns);
	assert_int_equal(one.value, 600);
	assert_int_equal(one.enabled_ns, 1000);
}

TEST(only_an_event_that_missed_its_turn_is_unknown)
{
	assert_true(add_up(true, CPU(true, 0, 500, 0, 500), CPU(true, 0, 500, 0, 0)).is_unknown);
	assert_false(add_up(true, CPU(true, 0, 500, 0, 0), CPU(false, 0, 0, 0, 500)).is_unknown);
	assert_false(add_up(false, CPU(true, 0, 0, 0, 0), CPU(true, 0, 0, 0, 0)).is_unknown);
}

static bool add_run(struct count_totals *totals, const struct count *counts, size_t length)
{
	AUTO_BUFFER frame = { 0 };

	for (size_t i = 0; i < length; i++) {
		struct count count = counts[i];

		count.name = count.unit = count.scale = "";
		count_put(fields_little_endian(&frame), &count);
	}
	return count_totals_add_run(totals, buffer_bytes(&frame));
}

TEST(the_spread_is_the_standard_error_of_the_runs_that_counted)
{
	CLEANUP(count_totals_release) struct count_totals totals = { 0 };
	const struct count runs[] = {
		{ .value = 90 }, { .is_unknown = true }, { .value = 100 }, { .value = 110 }
	};

	for (size_t i = 0; i < ARRAY_SIZE(runs); i++)
		assert_true(add_run(&totals, &runs[i], 1));
	assert_false(add_run(&totals, runs, 2));
	assert_float_equal(totals.events.items->mean, 100, 1e-6);
	/* 10 over the root of 3 */
	assert_float_equal(count_total_deviation_percent(totals.events.items), 5.7735, 1e-3);
}

TEST(an_event_is_divided_by_its_sibling_of_the_same_modes)
{
	static const struct count counts[] = {
		{ .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK, .value = 1000 },
		{ .config = PERF_COUNT_HW_CPU_CYCLES, .value = 500, .excluded_modes = 2 },
		{ .config = PERF_COUNT_HW_CPU_CYCLES, .value = 2000 },
		{ .config = PERF_COUNT_HW_INSTRUCTIONS, .value = 3000 },
		{ .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS, .value = 400 },
		{ .config = PERF_COUNT_HW_BRANCH_MISSES, .value = 20 },
		{ .type = PERF_TYPE_HW_CACHE, .value = 50 },
		{ .type = PERF_TYPE_HW_CACHE, .config = 1 << 16, .value = 5 },
		{ .kind = COUNT_OF_DURATION, .value = 4000 },
	};
	static const struct count_ratio expected[] = {
		{ 0.25, "CPUs utilized" },
		{ 0.5, "GHz" },
		{ 2, "GHz" },
		{ 1.5, "insn per cycle" },
		{ 4e8, "/sec" },
		{ 5, "% of all branches" },
		{ 5e7, "/sec" },
		{ 10, "% of those accesses" },
	};
	CLEANUP(count_totals_release) struct count_totals totals = { 0 };

	assert_true(add_run(&totals, counts, ARRAY_SIZE(counts)));
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		struct count_ratio ratio = count_totals_ratio(&totals, &totals.events.items[i]);

		assert_string_equal(ratio.unit, expected[i].unit);
		assert_float_equal(ratio.value, expected[i].value, 1e-6);
	}
}

RUN_TESTS(cmocka_unit_test(each_cpu_is_scaled_by_itself),
	  cmocka_unit_test(time_on_the_other_cores_is_not_taken_for_turns),
	  cmocka_unit_test(only_an_event_that_missed_its_turn_is_unknown),
	  cmocka_unit_test(the_spread_is_the_standard_error_of_the_runs_that_counted),
	  cmocka_unit_test(an_event_is_divided_by_its_sibling_of_the_same_modes))
