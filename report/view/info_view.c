#include "report/view/info_view.h"

#include <time.h>

#include "base/buffer.h"
#include "base/hash_map.h"
#include "base/string_table.h"
#include "report/space/device_state.h"

struct source_total {
	uint64_t samples, period;
};

struct summary {
	const struct recording_info *info;
	const struct recording_health *health;
	VECTOR(struct source_total) totals;
	uint64_t counts[EVENT_KIND_COUNT];
	uint64_t first_sample_ns, last_sample_ns, symbols;
	struct device_state device;
	struct string_table strings;
	struct hash_map build_ids; /* pairs of numbers in `strings`: a path and its id */
};

static void summary_release(struct summary *summary)
{
	vector_release(&summary->totals);
	device_state_release(&summary->device);
	string_table_release(&summary->strings);
	hash_map_release(&summary->build_ids);
}

static void add_build_id(struct summary *summary, const char *path, const struct build_id *id)
{
	if (!id->size)
		return;

	uint32_t path_number = string_table_intern(&summary->strings, path);
	uint32_t id_number = string_table_intern(&summary->strings, build_id_format(id).hex);

	hash_map_get(&summary->build_ids, path_number, id_number)->number++;
}

static void add_sample(struct summary *summary, const struct event *event)
{
	vector_extend_to(&summary->totals, event->source + 1);
	summary->totals.items[event->source].samples++;
	summary->totals.items[event->source].period += event->sample.period;
	if (event->sample.is_off_cpu)
		return;
	if (!summary->first_sample_ns || event->time_ns < summary->first_sample_ns)
		summary->first_sample_ns = event->time_ns;
	summary->last_sample_ns = MAX(summary->last_sample_ns, event->time_ns);
}

static void add_event(struct summary *summary, const struct event *event)
{
	summary->counts[event->kind]++;
	if (event->kind == EVENT_SAMPLE)
		add_sample(summary, event);
	else if (event->kind == EVENT_MMAP)
		add_build_id(summary, event->mmap.path, &event->mmap.build_id);
	else if (event->kind == EVENT_IDENTITY)
		add_build_id(summary, event->identity.path, &event->identity.identity.build_id);
	else if (event->kind == EVENT_CONTENTS)
		add_build_id(summary, event->contents.path, &event->contents.build_id);
	else if (event->kind == EVENT_GAUGE)
		device_state_add_reading(&summary->device, event);
	else if (event->kind == EVENT_SYMBOLS)
		summary->symbols += event->symbols.count;
}

/* Programs get one table of section, name, field and value. People get one for each section. */
struct printer {
	FILE *stream;
	bool is_text;
	struct table *table;
	const char *section, *name;
};

static void print_string(struct printer *printer, const char *field, const char *value)
{
	if (printer->is_text && !*value)
		return;
	if (!printer->is_text) {
		table_add_string(printer->table, printer->section);
		table_add_string(printer->table, printer->name);
	}
	table_add_string(printer->table, field);
	table_add_string(printer->table, value);
}

static void print_number(struct printer *printer, const char *field, uint64_t value)
{
	AUTO_FREE char *text = xasprintf("%" PRIu64, value);

	print_string(printer, field, text);
}

static void start_section(struct printer *printer, const char *section, const char *name,
			  const char *title)
{
	const char *value_title = strcmp(section, "file") == 0 ? "File" : "Value";

	printer->section = section;
	printer->name = name;
	if (!printer->is_text)
		return;
	if (printer->table) {
		table_finish(printer->table);
		table_destroy(printer->table);
		fputc('\n', printer->stream);
	}
	printer->table = table_create(printer->stream, TABLE_TEXT);
	table_add_column(printer->table, "field", title, COLUMN_STRING);
	table_add_column(printer->table, "value", value_title, COLUMN_STRING);
}

static void print_header(struct printer *printer, const struct recording_info *info)
{
	static const char *const producers[] = { [PRODUCER_PERF] = "perf",
						 [PRODUCER_SIMPLEPERF] = "simpleperf",
						 [PRODUCER_PERFRIG] = "perfrig" };
	time_t seconds = info->wall_clock_ns / NS_PER_SECOND;
	char date[32] = "", cpus[16] = "";
	struct tm fields;

	if (seconds && gmtime_r(&seconds, &fields))
		strftime(date, sizeof(date), "%FT%TZ", &fields);
	if (info->cpu_count)
		snprintf(cpus, sizeof(cpus), "%" PRIu32, info->cpu_count);
	start_section(printer, "header", "", "Header");
	print_string(printer, "producer", producers[info->producer]);
	print_string(printer, "version", info->producer_version);
	print_string(printer, "command_line", info->command_line);
	print_string(printer, "date", date);
	print_string(printer, "device", info->device);
	if (info->trigger)
		print_string(printer, "trigger", info->trigger);
	print_string(printer, "hostname", info->hostname);
	print_string(printer, "os_release", info->os_release);
	print_string(printer, "machine", info->machine);
	print_string(printer, "byte_order", info->big_endian ? "big-endian" : "little-endian");
	print_string(printer, "cpu", info->cpu_description);
	print_string(printer, "cpus", cpus);
	print_string(printer, "boot_id", info->boot_id);
}

static void print_sample_fields(struct printer *printer, uint64_t sample_type)
{
	/* By bit of PERF_SAMPLE_*. */
	static const char *const names[] = {
		"ip",
		"tid",
		"time",
		"addr",
		"read",
		"callchain",
		"id",
		"cpu",
		"period",
		"stream_id",
		"raw",
		"branch_stack",
		"regs_user",
		"stack_user",
		"weight",
		"data_src",
		"identifier",
		"transaction",
		"regs_intr",
		"phys_addr",
		"aux",
		"cgroup",
		"data_page_size",
		"code_page_size",
		"weight_struct",
	};
	AUTO_BUFFER list = { 0 };

	for (size_t bit = 0; bit < ARRAY_SIZE(names); bit++)
		if (sample_type >> bit & 1)
			buffer_printf(&list, "%s%s", list.size ? "," : "", names[bit]);
	print_string(printer, "sample_fields", buffer_string(&list));
}

static void print_source(struct printer *printer, const struct event_source *source,
			 const struct source_total *total)
{
	start_section(printer, "event", source->name, "Event");
	if (printer->is_text)
		print_string(printer, "name", source->name);
	print_number(printer, "samples", total->samples);
	print_number(printer, "period", total->period);
	print_number(printer, source->attr.freq ? "sample_frequency" : "sample_period",
		     source->attr.sample_period);
	print_sample_fields(printer, source->attr.sample_type);
}

static void print_counts(struct printer *printer, const struct summary *summary)
{
	const struct recording_health *health = summary->health;

	start_section(printer, "count", "", "Counts");
	print_number(printer, "samples", summary->counts[EVENT_SAMPLE]);
	print_number(printer, "first_sample_ns", summary->first_sample_ns);
	print_number(printer, "duration_ns", summary->last_sample_ns - summary->first_sample_ns);
	print_number(printer, "mappings", summary->counts[EVENT_MMAP]);
	print_number(printer, "comms", summary->counts[EVENT_COMM]);
	print_number(printer, "forks", summary->counts[EVENT_FORK]);
	print_number(printer, "exits", summary->counts[EVENT_EXIT]);
	print_number(printer, "switches", summary->counts[EVENT_SWITCH]);
	print_number(printer, "embedded_symbols", summary->symbols);
	print_number(printer, "embedded_files", summary->counts[EVENT_CONTENTS]);

	start_section(printer, "health", "", "Health");
	print_string(printer, "finished", health->is_cut ? "no" : "yes");
	print_number(printer, "cut_bytes", health->cut_bytes);
	print_number(printer, "damaged_bytes", health->damaged_bytes);
	print_number(printer, "lost_samples", health->lost_samples);
	print_number(printer, "lost_switches", health->lost_switches);
	print_number(printer, "lost_task_records", health->lost_task_records);
	print_number(printer, "lost_trace_events", health->lost_trace_events);
	print_number(printer, "unsampled_ns", health->unsampled_ns);
	print_number(printer, "throttles", health->throttles);
	print_number(printer, "misordered_records", health->misordered_records);
	print_number(printer, "unknown_records", health->unknown_records);
	print_number(printer, "unknown_features", health->unknown_features);
	print_number(printer, "hardware_trace_bytes", health->hardware_trace_bytes);
}

static void print_gauge(struct printer *printer, const struct gauge *gauge)
{
	static const char *const units[] = { [GAUGE_FREQUENCY] = "kHz",
					     [GAUGE_TEMPERATURE] = "millicelsius",
					     [GAUGE_MEMORY] = "bytes" };
	AUTO_FREE char *title = gauge_title(gauge);

	if (printer->is_text) {
		AUTO_FREE char *range =
			xasprintf("%s to %s (%zu reading%s)",
				  gauge_format(gauge->kind, (double)gauge->least).text,
				  gauge_format(gauge->kind, (double)gauge->most).text,
				  gauge->readings.count, gauge->readings.count == 1 ? "" : "s");

		print_string(printer, title, range);
		return;
	}
	AUTO_FREE char *least = xasprintf("%" PRId64, gauge->least);
	AUTO_FREE char *most = xasprintf("%" PRId64, gauge->most);

	printer->name = title;
	print_string(printer, "unit", units[gauge->kind]);
	print_number(printer, "readings", gauge->readings.count);
	print_string(printer, "least", least);
	print_string(printer, "most", most);
	printer->name = "";
}

static void print_device_state(struct printer *printer, const struct device_state *device)
{
	if (device->gauges.count)
		start_section(printer, "gauge", "", "Device's state");
	vector_for_each (gauge, &device->gauges)
		print_gauge(printer, gauge);
}

static void print_build_ids(struct printer *printer, const struct summary *summary)
{
	if (summary->build_ids.entries.count)
		start_section(printer, "file", "", "Build-id");
	vector_for_each (entry, &summary->build_ids.entries) {
		const char *id = string_table_get(&summary->strings, entry->subkey);

		printer->name = string_table_get(&summary->strings, entry->key);
		if (printer->is_text)
			print_string(printer, id, printer->name);
		else
			print_string(printer, "build_id", id);
	}
}

static void print_summary(const struct summary *summary, enum table_format format, FILE *stream)
{
	static const char *const columns[] = { "section", "name", "field", "value" };
	struct printer printer = { .stream = stream, .is_text = format == TABLE_TEXT };

	if (!printer.is_text) {
		printer.table = table_create(stream, format);
		for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
			table_add_column(printer.table, columns[i], columns[i], COLUMN_STRING);
	}
	print_header(&printer, summary->info);
	for (size_t i = 0; i < summary->info->sources.count; i++)
		print_source(&printer, &summary->info->sources.items[i], &summary->totals.items[i]);
	print_counts(&printer, summary);
	print_device_state(&printer, &summary->device);
	print_build_ids(&printer, summary);
	table_finish(printer.table);
	table_destroy(printer.table);
}

struct error *info_view_print(struct recording *recording, enum table_format format, FILE *stream)
{
	CLEANUP(summary_release)
	struct summary summary = { .info = recording_info(recording),
				   .health = recording_health(recording) };

	for (;;) {
		const struct event *event;

		TRY(recording_next(recording, &event));
		if (!event)
			break;
		add_event(&summary, event);
	}
	vector_extend_to(&summary.totals, summary.info->sources.count);
	device_state_finish(&summary.device);
	print_summary(&summary, format, stream);
	return NULL;
}
