/* Adds up runs by Welford's method, and divides each event by the one that explains it. */
#include "report/query/count_totals.h"

#include <linux/perf_event.h>
#include <math.h>

#include "base/text.h"

#define CACHE_MISS_BIT ((uint64_t)PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

static void add_event(struct count_totals *totals, struct count count)
{
	double scale = 1;

	/* Without its scale, the count is not in that unit. */
	if (*count.scale && !text_to_double(count.scale, &scale)) {
		scale = 1;
		count.unit = "";
	}
	count.name = arena_strdup(&totals->storage, count.name);
	count.unit = arena_strdup(&totals->storage, count.unit);
	count.scale = "";
	vector_push(&totals->events, (struct count_total){ .event = count, .scale = scale });
}

static void add_count(struct count_total *total, const struct count *count)
{
	total->enabled_ns += count->enabled_ns;
	total->running_ns += MIN(count->running_ns, count->enabled_ns);
	if (count->is_unknown)
		return;
	long double step = count->value - total->mean;

	total->mean += step / ++total->runs;
	total->squared_deviations += step * (count->value - total->mean);
}

bool count_totals_add_run(struct count_totals *totals, struct bytes frame)
{
	struct cursor cursor = cursor_over(frame, false);
	AUTO_VECTOR(struct count) counts = { 0 };

	for (struct count count; count_next(&cursor, &count);)
		vector_push(&counts, count);
	if (cursor.failed || counts.count > COUNTS_MAX_IN_RUN ||
	    (totals->runs && counts.count != totals->events.count))
		return false;
	for (size_t i = 0; i < counts.count; i++) {
		if (!totals->runs)
			add_event(totals, counts.items[i]);
		add_count(&totals->events.items[i], &counts.items[i]);
	}
	totals->runs++;
	return true;
}

void count_totals_release(struct count_totals *totals)
{
	vector_release(&totals->events);
	arena_release(&totals->storage);
}

double count_total_counted_percent(const struct count_total *total)
{
	return total->enabled_ns > 0 ? (double)(100 * total->running_ns / total->enabled_ns) : 100;
}

double count_total_deviation_percent(const struct count_total *total)
{
	if (total->runs < 2 || total->mean <= 0)
		return 0;
	return 100 * sqrt((double)(total->squared_deviations / (total->runs - 1) / total->runs)) /
	       (double)total->mean;
}

static bool is_event(const struct count *count, uint32_t type, uint64_t config)
{
	return count->kind == COUNT_OF_EVENT && count->type == type && count->config == config;
}

static bool is_clock(const struct count *count)
{
	return is_event(count, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK) ||
	       is_event(count, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
}

/* These two give 0 for an event that was not counted. */
static double mean_of_sibling(const struct count_totals *totals, const struct count *count,
			      uint64_t config)
{
	vector_for_each (other, &totals->events)
		if (is_event(&other->event, count->type, config) &&
		    other->event.excluded_modes == count->excluded_modes)
			return (double)other->mean;
	return 0;
}

static double mean_time(const struct count_totals *totals, bool is_cpu_time)
{
	vector_for_each (other, &totals->events)
		if (is_cpu_time ? is_clock(&other->event) : other->event.kind == COUNT_OF_DURATION)
			return (double)other->mean;
	return 0;
}

static struct count_ratio divide(double dividend, double divisor, const char *unit)
{
	return divisor > 0 ? (struct count_ratio){ dividend / divisor, unit }
			   : (struct count_ratio){ 0 };
}

static struct count_ratio ratio_to_sibling(const struct count_totals *totals,
					   const struct count_total *total)
{
	static const struct {
		uint8_t event, sibling, factor;
		const char *unit;
	} ratios[] = {
		{ PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES, 1, "insn per cycle" },
		{ PERF_COUNT_HW_BRANCH_MISSES, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 100,
		  "% of all branches" },
		{ PERF_COUNT_HW_CACHE_MISSES, PERF_COUNT_HW_CACHE_REFERENCES, 100,
		  "% of all cache refs" },
		{ PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, PERF_COUNT_HW_CPU_CYCLES, 100,
		  "% frontend cycles idle" },
		{ PERF_COUNT_HW_STALLED_CYCLES_BACKEND, PERF_COUNT_HW_CPU_CYCLES, 100,
		  "% backend cycles idle" },
	};
	const struct count *count = &total->event;
	double mean = (double)total->mean;

	if (count->type == PERF_TYPE_HW_CACHE && (count->config & CACHE_MISS_BIT))
		return divide(100 * mean,
			      mean_of_sibling(totals, count, count->config & ~CACHE_MISS_BIT),
			      "% of those accesses");
	for (size_t i = 0; i < ARRAY_SIZE(ratios); i++)
		if (is_event(count, PERF_TYPE_HARDWARE, ratios[i].event))
			return divide(ratios[i].factor * mean,
				      mean_of_sibling(totals, count, ratios[i].sibling),
				      ratios[i].unit);
	return (struct count_ratio){ 0 };
}

struct count_ratio count_totals_ratio(const struct count_totals *totals,
				      const struct count_total *total)
{
	const struct count *count = &total->event;
	double mean = (double)total->mean;

	if (!total->runs || count->kind != COUNT_OF_EVENT)
		return (struct count_ratio){ 0 };
	if (is_clock(count))
		return divide(mean, mean_time(totals, false), "CPUs utilized");
	if (is_event(count, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES))
		return divide(mean, mean_time(totals, true), "GHz");
	struct count_ratio ratio = ratio_to_sibling(totals, total);

	return ratio.unit || *count->unit
		       ? ratio
		       : divide(mean * NS_PER_SECOND, mean_time(totals, true), "/sec");
}
