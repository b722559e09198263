/* Finds the gauges in sysfs, and keeps the cost of reading them to a small part of the time. */
#include "gauges.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "proc.h"

#define CPUFREQ "/sys/devices/system/cpu/cpu%" PRIu32 "/cpufreq/"
#define THERMAL "/sys/class/thermal/"
#define INTERVAL_NS (200 * NS_PER_MS)

enum {
	/* Each kind takes at most these parts of a CPU, and of the time that rings go unread. */
	CPU_TIME_DIVISOR = 200,
	WALL_TIME_DIVISOR = 10,
	/* Phones also have zones for voltages and charge, whose trip points are lower. */
	LEAST_TRIP_POINT = 30000,
};

static bool parse_number(const struct buffer *contents, int64_t *number)
{
	char *end;

	*number = strtoll(buffer_string(contents), &end, 10);
	return end != buffer_string(contents);
}

/* Takes the arguments of proc_read after the first. */
#define read_number(number, scratch, ...)                                                          \
	(proc_read(scratch, __VA_ARGS__) && parse_number(scratch, number))

static int64_t find_trip_point(const char *directory)
{
	AUTO_BUFFER text = { 0 };
	int64_t lowest = 0, trip_point;

	for (int i = 0; proc_read(&text, THERMAL "%s/trip_point_%d_type", directory, i); i++)
		if (text_starts_with(buffer_string(&text), "passive") &&
		    read_number(&trip_point, &text, THERMAL "%s/trip_point_%d_temp", directory,
				i) &&
		    trip_point >= LEAST_TRIP_POINT && (!lowest || trip_point < lowest))
			lowest = trip_point;
	return lowest;
}

static void add_zone(struct gauges *gauges, const char *directory)
{
	AUTO_FREE char *path = xasprintf(THERMAL "%s/type", directory);
	AUTO_FREE char *type = proc_read_line(path);
	AUTO_FREE char *longer = xasprintf("%s (%s)", type, directory);
	const char *name = *type ? type : directory;

	vector_for_each (zone, &gauges->zones)
		if (strcmp(zone->name, type) == 0)
			name = longer;
	vector_push(&gauges->zones,
		    (struct thermal_zone){ directory, arena_strdup(&gauges->strings, name),
					   find_trip_point(directory) });
}

void gauges_open(struct gauges *gauges)
{
	AUTO_FREE id_list present = { 0 }, online = { 0 };
	AUTO_FREE string_list directories = { 0 };
	AUTO_BUFFER scratch = { 0 };

	gauges->is_open = true;
	cpu_list_read("present", &present);
	cpu_list_read("online", &online);
	vector_for_each (cpu, &present)
		if (!id_list_contains(&online, *cpu) ||
		    proc_read(&scratch, CPUFREQ "scaling_cur_freq", *cpu))
			vector_push(&gauges->cpus, *cpu);
	proc_list_names(&directories, &gauges->strings, THERMAL);
	vector_for_each (directory, &directories)
		if (text_starts_with(*directory, "thermal_zone"))
			add_zone(gauges, *directory);
}

static void note_gauge(struct note_writer *notes, uint32_t pid, uint32_t cpu,
		       struct gauge_event gauge)
{
	note_event(notes, &(struct event){ .kind = EVENT_GAUGE,
					   .pid = pid,
					   .tid = pid,
					   .cpu = cpu,
					   .time_ns = monotonic_ns(),
					   .gauge = gauge });
}

static void read_frequencies(const struct gauges *gauges, struct note_writer *notes)
{
	AUTO_BUFFER text = { 0 };

	vector_for_each (cpu, &gauges->cpus) {
		struct gauge_event gauge = { GAUGE_FREQUENCY, .name = "" };

		if (!read_number(&gauge.value, &text, CPUFREQ "scaling_cur_freq", *cpu) ||
		    gauge.value <= 0)
			continue;
		if (!read_number(&gauge.limit, &text, CPUFREQ "scaling_max_freq", *cpu))
			gauge.limit = 0;
		note_gauge(notes, 0, *cpu, gauge);
	}
}

static void read_temperatures(const struct gauges *gauges, struct note_writer *notes)
{
	AUTO_BUFFER text = { 0 };

	vector_for_each (zone, &gauges->zones) {
		struct gauge_event gauge = { GAUGE_TEMPERATURE, .limit = zone->trip_point,
					     .name = zone->name };

		if (read_number(&gauge.value, &text, THERMAL "%s/temp", zone->directory))
			note_gauge(notes, 0, 0, gauge);
	}
}

static void read_memory(const struct family *family, struct note_writer *notes)
{
	AUTO_BUFFER text = { 0 };

	vector_for_each (pid, &family->pids) {
		proc_read(&text, "/proc/%" PRIu32 "/statm", *pid);
		const char *resident = strchr(buffer_string(&text), ' ');
		int64_t pages = resident ? strtoll(resident, NULL, 10) : 0;

		if (pages > 0)
			note_gauge(notes, *pid, 0,
				   (struct gauge_event){ GAUGE_MEMORY,
							 pages * sysconf(_SC_PAGESIZE), 0, "" });
	}
}

void gauges_read(struct gauges *gauges, const struct family *family, struct note_writer *notes)
{
	for (enum gauge_kind kind = 0; gauges->is_open && kind < GAUGE_KIND_COUNT; kind++) {
		uint64_t start_ns = monotonic_ns();

		if (start_ns < gauges->due_ns[kind])
			continue;
		uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

		if (kind == GAUGE_FREQUENCY)
			read_frequencies(gauges, notes);
		else if (kind == GAUGE_TEMPERATURE)
			read_temperatures(gauges, notes);
		else
			read_memory(family, notes);
		cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
		gauges->due_ns[kind] =
			start_ns + MAX(MAX(INTERVAL_NS, CPU_TIME_DIVISOR * cpu_ns),
				       WALL_TIME_DIVISOR * (monotonic_ns() - start_ns));
	}
}

void gauges_release(struct gauges *gauges)
{
	vector_release(&gauges->cpus);
	vector_release(&gauges->zones);
	arena_release(&gauges->strings);
}
