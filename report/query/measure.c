/* Finds what an event measures, and prints amounts of it. */
#include "report/query/measure.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"

/* Each producer has its own name for the time that a thread was switched out. */
static bool counts_waiting(const struct profile *profile, const struct event_source *source)
{
	return profile->has_off_cpu &&
	       (source->is_off_cpu || text_starts_with(source->name, "offcpu-time") ||
		text_starts_with(source->name, "sched:sched_switch"));
}

struct measure measure_of_source(const struct profile *profile, uint32_t number)
{
	const struct event_source *source = &profile->info->sources.items[number];
	struct measure measure = { MEASURE_EVENTS, source->name };

	if (counts_waiting(profile, source))
		measure.kind = MEASURE_WAITING_TIME;
	else if (source_counts_cpu_time(source) || number == profile_wall_source(profile))
		measure.kind =
			profile->cpu_state == CPU_STATE_BOTH ? MEASURE_WALL_TIME : MEASURE_CPU_TIME;
	return measure;
}

struct measure measure_of_selection(const struct profile *profile,
				    const struct selection *selection)
{
	if (selection->samples.count)
		return measure_of_source(
			profile, profile->samples.items[selection->samples.items[0]].source);
	return profile->info->sources.count ? measure_of_source(profile, 0)
					    : (struct measure){ MEASURE_EVENTS, "events" };
}

double measure_uneven_period(const struct profile *profile, const struct selection *selection)
{
	if (!selection->samples.count)
		return 0;
	const struct sample *first = &profile->samples.items[selection->samples.items[0]];
	uint64_t period = first->weight.period / MAX(first->weight.samples, 1);
	struct weight all = { 0 };
	/* Waits go by their length, even where there is only one. */
	bool is_even = measure_of_source(profile, first->source).kind < MEASURE_WAITING_TIME;

	/* Samples that were not selected count too, so that no filter changes an export's unit. */
	vector_for_each (sample, &profile->samples) {
		if (sample->source != first->source)
			continue;
		is_even &= sample->weight.period == sample->weight.samples * period;
		weight_add(&all, sample->weight);
	}
	return is_even ? 0 : (double)all.period / (double)all.samples;
}

struct amount_text measure_format(enum measure_kind kind, double amount)
{
	static const char *const time_units[] = { " ns", " us", " ms", " s", NULL };
	static const char *const count_units[] = { "", " k", " M", " G", " T", " P", " E", NULL };
	const char *const *units = kind == MEASURE_EVENTS ? count_units : time_units;
	struct amount_text result = { "0" };
	size_t unit = 0;

	if (fabs(amount) < 0.5)
		return result;
	for (; fabs(amount) >= 999.5 && units[unit + 1]; unit++)
		amount /= 1000;
	int decimals = !unit || fabs(amount) >= 99.95 ? 0 : fabs(amount) >= 9.995 ? 1 : 2;

	snprintf(result.text, sizeof(result.text), "%.*f%s", decimals, amount, units[unit]);
	return result;
}
