/*
 * Weighs each frequency by the samples that were taken at it, so an idle core counts for nothing.
 * Each core is held against itself, so a little core beside a big one is no slow one.
 */
#include "report/query/cpu_speed.h"

#include "base/buffer.h"

/* A core is slow below this part of the highest frequency that it had in the recording. */
#define SLOW_PART 0.8
#define NOTABLE_SLOW_PERCENT 20
#define NOTABLE_LIMITED_PERCENT 5

/* Some of the samples, and the means of two frequencies over them. */
struct share {
	double samples, khz, usual_khz;
};

static void share_add(struct share *share, uint64_t samples, int64_t khz, int64_t usual_khz)
{
	double part = (double)samples / (share->samples += (double)samples);

	share->khz += part * ((double)khz - share->khz);
	share->usual_khz += part * ((double)usual_khz - share->usual_khz);
}

struct shares {
	struct share all, slow, limited;
};

static struct shares weigh_frequencies(const struct profile *profile, const struct filter *filter,
				       const struct time_set *times)
{
	const struct device_state *device = &profile->timeline.device;
	AUTO_HASH_MAP by_cpu = { 0 };
	struct shares shares = { 0 };

	vector_for_each (gauge, &device->gauges)
		if (gauge->kind == GAUGE_FREQUENCY)
			hash_map_get(&by_cpu, gauge->cpu, 0)->pointer = gauge;
	vector_for_each (work, &device->work) {
		const struct gauge *gauge = hash_map_get(&by_cpu, work->cpu, 0)->pointer;

		if (!gauge || !time_set_holds(times, work->time_ns) ||
		    !filter_wants_cpu(filter, work->cpu) ||
		    !filter_wants_thread(filter, tasks_thread(profile->tasks, work->thread)))
			continue;
		const struct reading *reading = gauge_reading_at(gauge, work->time_ns);

		share_add(&shares.all, work->samples, reading->value, gauge->most);
		if ((double)reading->value < SLOW_PART * (double)gauge->most)
			share_add(&shares.slow, work->samples, reading->value, gauge->most);
		/* A limit that the core did not reach held nothing back. */
		if (reading->limit > 0 && reading->limit < gauge->highest_limit &&
		    (double)reading->value >= SLOW_PART * (double)reading->limit)
			share_add(&shares.limited, work->samples, reading->limit,
				  gauge->highest_limit);
	}
	return shares;
}

static double excess_of(const struct reading *reading)
{
	return (double)reading->value - (double)reading->limit;
}

/* Names the zone that went furthest past its trip point. A reading holds until the next. */
static void describe_heat(struct buffer *text, const struct timeline *timeline,
			  const struct time_set *times)
{
	const struct reading *hottest = NULL;
	const char *name = NULL;

	vector_for_each (gauge, &timeline->device.gauges) {
		if (gauge->kind != GAUGE_TEMPERATURE)
			continue;
		vector_for_each (reading, &gauge->readings) {
			uint64_t until_ns = reading == vector_last(&gauge->readings)
						    ? timeline->end_ns
						    : reading[1].time_ns;

			if (reading->limit > 0 &&
			    time_set_overlap(times, reading->time_ns, until_ns) &&
			    excess_of(reading) >= (hottest ? excess_of(hottest) : 0)) {
				hottest = reading;
				name = gauge->name;
			}
		}
	}
	if (hottest)
		buffer_printf(text, "%s%s reached %s, and the kernel slows the device from %s.",
			      text->size ? " Zone " : "The device may have throttled: zone ", name,
			      gauge_format(GAUGE_TEMPERATURE, (double)hottest->value).text,
			      gauge_format(GAUGE_TEMPERATURE, (double)hottest->limit).text);
}

struct cpu_speed cpu_speed_find(const struct profile *profile, const struct filter *filter)
{
	AUTO_TIME_SET times = filter_times(filter, profile);
	struct shares shares = weigh_frequencies(profile, filter, &times);
	double limited = 100 * shares.limited.samples / MAX(shares.all.samples, 1);
	double slow = 100 * shares.slow.samples / MAX(shares.all.samples, 1);
	struct cpu_speed speed = { .mean_khz = shares.all.khz };
	AUTO_BUFFER text = { 0 };

	if (limited >= NOTABLE_LIMITED_PERCENT)
		buffer_printf(
			&text,
			"The device throttled: for %.0f%% of the samples, the CPU's limit was down from %s to %s on average.",
			limited, gauge_format(GAUGE_FREQUENCY, shares.limited.usual_khz).text,
			gauge_format(GAUGE_FREQUENCY, shares.limited.khz).text);
	describe_heat(&text, &profile->timeline, &times);
	if (text.size)
		speed.throttling = buffer_take(&text);
	if (slow >= NOTABLE_SLOW_PERCENT)
		speed.variation = xasprintf(
			"The frequency changed: for %.0f%% of the samples, the CPU ran at %s on average, against %s at its fastest.",
			slow, gauge_format(GAUGE_FREQUENCY, shares.slow.khz).text,
			gauge_format(GAUGE_FREQUENCY, shares.slow.usual_khz).text);
	return speed;
}

void cpu_speed_release(struct cpu_speed *speed)
{
	free(TAKE(speed->throttling));
	free(TAKE(speed->variation));
}
