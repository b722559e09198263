/* Describes the events, the machine and its clocks. */
#include "header.h"

#include "base/clock.h"
#include "base/text.h"
#include "proc.h"
#include "tracepoints.h"

static void put_attributes(struct field_writer out, const struct event_plan *plan, size_t index)
{
	struct attributes attributes = plan->events.items[index].attributes;

	if (index == LEAD_EVENT) {
		attributes.mmap = attributes.mmap2 = attributes.comm = attributes.task = true;
		attributes.context_switch = plan->has_switches;
		attributes.mmap_data = plan->tracker.mmap_data;
		attributes.comm_exec = plan->tracker.comm_exec;
	}
	/* A perf from before this flag would refuse the file. */
	attributes.read_format &= ~(uint64_t)READ_FORMAT_LOST;
	/* The kernel was given 0, which stands for this setting. A report needs the number. */
	if (attributes.sample_type & SAMPLE_CALLCHAIN)
		attributes.sample_max_stack =
			MIN(proc_kernel_setting("perf_event_max_stack", 0), UINT16_MAX);
	buffer_append(out.buffer, &attributes, sizeof(attributes));
}

static void put_events(struct field_writer out, const struct event_plan *plan,
		       struct note_writer *notes)
{
	AUTO_FREE string_list tracepoints = { 0 };
	AUTO_BUFFER traced = { 0 };
	size_t start;

	for (size_t i = 0; i < plan->events.count; i++) {
		start = put_record_start(out, TOOL_RECORD_ATTR, 0);
		put_attributes(out, plan, i);
		put_u64(out, source_id(i));
		put_record_end(out, start);
	}
	start = put_feature_start(out, WRITTEN_EVENT_DESCRIPTION);
	put_u32(out, plan->events.count);
	put_u32(out, sizeof(struct attributes));
	for (size_t i = 0; i < plan->events.count; i++) {
		const struct planned_event *event = &plan->events.items[i];

		put_attributes(out, plan, i);
		put_u32(out, 1);
		put_sized_string(out, event->name);
		put_u64(out, source_id(i));
		note_source_name(notes, i, event->name);
		if (event->is_of_set)
			buffer_printf(&traced, " %s ", event->name);
		if (event->tracepoint)
			vector_push(&tracepoints, event->tracepoint);
	}
	put_record_end(out, start);
	if (traced.size)
		note_text_fact(notes, FACT_TRACED, buffer_string(&traced));
	if (tracepoints.count)
		tracepoints_put_formats(out, &tracepoints);
}

static void put_text_feature(struct field_writer out, enum written_feature feature,
			     const char *text)
{
	size_t start = put_feature_start(out, feature);

	put_sized_string(out, text);
	put_record_end(out, start);
}

/* The caller frees it. */
static char *describe_cpu(void)
{
	static const char *const labels[] = { "model name", "cpu model", "Processor", "uarch" };
	AUTO_LINE_READER cpuinfo = { 0 };

	line_reader_open(&cpuinfo, "/proc/cpuinfo");
	for (const char *line; (line = line_reader_next(&cpuinfo));) {
		const char *value = strstr(line, ": ");

		for (size_t i = 0; value && i < ARRAY_SIZE(labels); i++)
			if (text_starts_with(line, labels[i]))
				return xstrdup(value + 2);
	}
	return proc_read_line("/proc/device-tree/model");
}

static void put_machine(struct field_writer out, const struct utsname *names,
			struct note_writer *notes)
{
	AUTO_FREE char *cpu = describe_cpu();
	AUTO_FREE char *boot_id = proc_read_line("/proc/sys/kernel/random/boot_id");
	AUTO_FREE id_list present = { 0 }, online = { 0 };
	const struct {
		enum written_feature feature;
		enum note_fact fact;
		const char *text;
	} texts[] = {
		{ WRITTEN_HOSTNAME, FACT_HOSTNAME, names->nodename },
		{ WRITTEN_OS_RELEASE, FACT_OS_RELEASE, names->release },
		{ WRITTEN_ARCH, FACT_MACHINE, names->machine },
		{ WRITTEN_CPU_DESCRIPTION, FACT_CPU_DESCRIPTION, cpu },
		{ WRITTEN_VERSION, FACT_PRODUCER_VERSION, PERFRIG_VERSION },
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		put_text_feature(out, texts[i].feature, texts[i].text);
		note_text_fact(notes, texts[i].fact, texts[i].text);
	}
	note_text_fact(notes, FACT_BOOT_ID, boot_id);

	cpu_list_read("present", &present);
	cpu_list_read("online", &online);
	size_t start = put_feature_start(out, WRITTEN_CPU_COUNT);

	put_u32(out, present.count);
	put_u32(out, online.count);
	put_record_end(out, start);
	note_number_fact(notes, FACT_CPU_COUNT, present.count);
}

void header_note_clock(struct note_writer *notes)
{
	note_number_fact(notes, FACT_WALL_CLOCK_NS, clock_ns(CLOCK_REALTIME));
	note_number_fact(notes, FACT_SAMPLE_CLOCK_NS, monotonic_ns());
}

static void put_clock(struct field_writer out, struct note_writer *notes)
{
	size_t start = put_feature_start(out, WRITTEN_CLOCK_DATA);

	put_u32(out, 1); /* version */
	put_u32(out, CLOCK_MONOTONIC);
	put_u64(out, clock_ns(CLOCK_REALTIME));
	put_u64(out, monotonic_ns());
	put_record_end(out, start);
	header_note_clock(notes);
}

void header_send(const struct abilities *can, const struct event_plan *plan,
		 struct records *records)
{
	struct note_writer *notes = &records->notes;
	AUTO_BUFFER header = { 0 };
	struct field_writer out = fields_native(&header);

	put_u64(out, WRITER_MAGIC);
	put_u64(out, WRITER_PIPE_HEADER_SIZE);
	put_events(out, plan, notes);
	put_machine(out, &can->names, notes);
	if (can->monotonic_clock)
		put_clock(out, notes);
	records_send_frame(records, FRAME_HEADER, buffer_bytes(&header));
}
