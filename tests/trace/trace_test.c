/* Recordings that no kernel makes on demand: hostile formats, exact losses, and clashing ids. */
#include "perfdata/merge/merge.h"
#include "perfdata/trace/tracing_data.h"
#include "perfdata/write/event_writer.h"
#include "report/query/latency.h"
#include "report/query/sample_fields.h"
#include "support/unit.h"

#define FIELD(declaration, offset, size)                                                           \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:1;\n"
#define FORMAT(name, id, fields, print)                                                            \
	"name: " name "\nID: " #id "\nformat:\n" FIELD("unsigned short common_type", 0, 2)         \
		FIELD("int common_pid", 4, 4) "\n" fields "\nprint fmt: " print "\n"
#define TRACEPOINT(system, event, number, fields, print)                                           \
	{                                                                                          \
		.name = system ":" event, .id = (number),                                          \
		.format = FORMAT(event, number, fields, print), .kernel_strings = "",              \
		.long_size = 8                                                                     \
	}
#define NUMBER(system, event, id, field)                                                           \
	TRACEPOINT(system, event, id, FIELD("int " field, 8, 4), "\"" field "=%d\", REC->" field)

#define LOST UINT32_MAX
#define X86_64_READ 0
#define X86_64_WRITE 1

/* A sample whose field at offset 8 has this value, or a loss. A time of 0 ends a list. */
struct happening {
	uint64_t time_ns;
	uint32_t source, cpu, tid;
	int32_t value;
};

struct scene {
	const char *boot_id;
	const struct tracepoint *tracepoints;
	size_t count;
	const struct happening *happenings;
	uint64_t mapped_addr; /* in process 1 */
	struct recording_health losses;
};

static void put_happening(struct note_writer *notes, const struct recording_info *info,
			  const struct happening *what)
{
	struct event event = { .kind = EVENT_LOST,
			       .pid = 1,
			       .tid = what->tid,
			       .cpu = what->cpu,
			       .time_ns = what->time_ns };
	uint32_t raw[] = { 0, what->tid, what->value };

	if (what->source != LOST) {
		raw[0] = info->sources.items[what->source].attr.config;
		event.kind = EVENT_SAMPLE;
		event.source = what->source;
		event.sample = (struct sample_event){ .period = 1,
						      .raw = { (uint8_t *)raw, sizeof(raw) } };
	}
	event_writer_put(notes, info, &event);
}

static const char *write_scene(struct scene scene)
{
	static unsigned int serial;
	AUTO_FREE char *name = xasprintf("%u.data", serial++);
	AUTO_BUFFER file = { 0 };
	CLEANUP(note_writer_release) struct note_writer notes = { .records = fields_native(&file) };
	AUTO(recording) *empty = recording_open_stream("empty");
	struct recording_info info = *recording_info(empty);
	struct event_source sources[4];

	for (size_t i = 0; i < scene.count; i++)
		sources[i] = (struct event_source){ .name = scene.tracepoints[i].name,
						    .attr = { .type = PERF_TYPE_TRACEPOINT,
							      .config = scene.tracepoints[i].id,
							      .sample_type = PERF_SAMPLE_RAW },
						    .tracepoint = &scene.tracepoints[i] };
	info.sources.items = sources;
	info.sources.count = scene.count;
	info.machine = "x86_64";
	info.boot_id = scene.boot_id ?: "boot";
	info.cpu_count = 2;
	info.wall_clock_ns = NS_PER_SECOND;
	event_writer_start(&notes, &info);
	if (scene.mapped_addr)
		event_writer_put(&notes, &info,
				 &(struct event){ .kind = EVENT_MMAP,
						  .mode = CPU_MODE_USER,
						  .pid = 1,
						  .tid = 1,
						  .mmap = { .runtime_addr = scene.mapped_addr,
							    .size = 4096,
							    .path = "/app",
							    .is_executable = true } });
	for (const struct happening *what = scene.happenings; what->time_ns; what++)
		put_happening(&notes, &info, what);
	event_writer_put_losses(&notes, &scene.losses);
	note_writer_end_round(&notes);
	return scratch_file(name, file.data, file.size);
}

/* Each sample's event and fields, on a line. */
static void assert_printed(const char *path, const char *expected)
{
	AUTO(profile) *profile = NULL;
	AUTO_BUFFER lines = { 0 };

	assert_ok(profile_load(
		path, &(struct profile_options){ .keep_times = true, .keep_payloads = true },
		&profile));
	AUTO_SELECTION selection =
		filter_select(&(struct filter){ 0 }, profile, NULL, ALL_SOURCES, SELECT_BY_LEAF);
	struct selected_samples samples = { profile, &selection };
	AUTO(field_printer) *printer = sample_fields_printer(&samples);

	vector_for_each (sample, &profile->samples)
		buffer_printf(&lines, "%s %s\n", profile->info->sources.items[sample->source].name,
			      field_printer_next(printer));
	assert_string_equal(buffer_string(&lines), expected);
}

TEST(a_format_that_kills_or_stalls_the_library_costs_only_its_own_wording)
{
	const struct tracepoint tracepoints[] = {
		TRACEPOINT("t", "sound", 1, FIELD("int n", 8, 4), "\"n is %d\", REC->n"),
		TRACEPOINT("t", "divides", 2, FIELD("int n", 8, 4), "\"%d\", 8 / REC->n"),
		TRACEPOINT("t", "floods", 3, FIELD("int n", 8, 4), "\"%2000000000d\", REC->n"),
		TRACEPOINT("t", "long", 4, FIELD("int n", 8, 4) FIELD("int m", 900, 4),
			   "\"%d\", REC->m"),
	};
	const struct happening happenings[] = {
		{ 1, 0, 0, 1, 5 },
		{ 2, 1, 0, 1, 0 },
		{ 3, 0, 0, 1, 6 },
		{ 4, 2, 0, 1, 7 },
		{ 5, 3, 0, 1, 8 },
		{ 6, 0, 0, 1, 9 },
		{ 0 },
	};

	assert_printed(write_scene((struct scene){ .tracepoints = tracepoints,
						   .count = ARRAY_SIZE(tracepoints),
						   .happenings = happenings }),
		       "t:sound n is 5\nt:divides n=0\nt:sound n is 6\nt:floods n=7\n"
		       "t:long n=8 m=?\nt:sound n is 9\n");
}

TEST(tracing_data_that_is_cut_anywhere_is_called_damaged)
{
	const struct tracepoint written = NUMBER("t", "one", 1, "n");
	AUTO_BUFFER data = { 0 };

	tracing_data_write(&(const struct tracepoint *){ &written }, 1, &data);
	/* The saved command lines and the padding after them are not read. */
	for (size_t size = 1; size < data.size - 2 * sizeof(uint64_t); size++) {
		CLEANUP(tracing_data_release) struct tracing_data formats = { 0 };

		assert_false(
			tracing_data_read(&formats, (struct bytes){ (uint8_t *)data.data, size }));
	}
}

TEST(merge_joins_tracepoints_by_their_formats_and_not_by_their_ids)
{
	const struct tracepoint first[] = { NUMBER("t", "a", 1, "n"), NUMBER("t", "b", 2, "pid"),
					    NUMBER("t", "c", 3, "old") };
	const struct tracepoint second[] = { NUMBER("t", "b", 1, "pid"), NUMBER("t", "a", 2, "n"),
					     NUMBER("t", "c", 3, "target_cpu") };
	const struct happening early[] = {
		{ 1, 0, 0, 1, 7 }, { 2, 1, 0, 1, 7 }, { 3, 2, 0, 1, 1 }, { 0 }
	};
	const struct happening late[] = {
		{ 4, 0, 0, 1, 7 }, { 5, 1, 0, 1, 7 }, { 6, 2, 0, 1, 1 }, { 0 }
	};
	const char *inputs[] = {
		write_scene((struct scene){
			.boot_id = "one", .tracepoints = first, .count = 3, .happenings = early }),
		write_scene((struct scene){
			.boot_id = "two", .tracepoints = second, .count = 3, .happenings = late }),
	};
	const char *merged = scratch_path("merged.data");

	assert_ok(merge_recordings(inputs, 2, merged));
	/* The second boot's thread 7 is another thread, and its CPU 1 another CPU. */
	assert_printed(merged, "t:a n=7\nt:b pid=7\nt:c old=1\n"
			       "t:b pid=4194302\nt:a n=7\nt:c#2 target_cpu=3\n");
}

/* "NAME COUNT TOTAL P50 P99 MAX@TIME" for each row, and then what was left out. */
static void assert_latency(enum latency_kind kind, struct scene scene, const char *expected)
{
	struct filter everything = { 0 };
	struct latency_query query = { .kind = kind, .filter = &everything };
	struct profile_options loading = { 0 };
	AUTO(latency_meter) *meter = latency_meter_create(&query, &loading);
	AUTO(profile) *profile = NULL;
	AUTO_LATENCY latency = { 0 };
	AUTO_BUFFER text = { 0 };

	assert_ok(profile_load(write_scene(scene), &loading, &profile));
	assert_ok(latency_meter_finish(meter, profile, "scene", &latency));
	vector_for_each (row, &latency.rows)
		buffer_printf(&text,
			      "%s %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64
			      "@%" PRIu64 "; ",
			      row->name, row->count, row->total_ns, row->p50_ns, row->p99_ns,
			      row->worst.length_ns, row->worst.start_ns);
	buffer_printf(&text, "%" PRIu64 " doubtful, %" PRIu64 " unfinished%s",
		      latency.doubtful_count, latency.unfinished_count,
		      latency.has_unplaced_loss ? ", untrusted" : "");
	assert_string_equal(buffer_string(&text), expected);
}

enum {
	ENTRY,
	EXIT
};

static struct scene calls(const struct happening *happenings)
{
	static const struct tracepoint tracepoints[] = {
		NUMBER("raw_syscalls", "sys_enter", 1, "id"),
		NUMBER("raw_syscalls", "sys_exit", 2, "id")
	};

	return (struct scene){ .tracepoints = tracepoints,
			       .count = 2,
			       .happenings = happenings,
			       .mapped_addr = UINT64_C(1) << 40 };
}

TEST(percentiles_are_by_nearest_rank)
{
	struct happening happenings[2 * 200 + 1] = { 0 };

	/* Each length from 1 to 200, out of order. */
	for (uint64_t i = 0; i < 200; i++) {
		happenings[2 * i] = (struct happening){ 1000 * (i + 1), ENTRY, 0, 1, X86_64_READ };
		happenings[2 * i + 1] = (struct happening){ 1000 * (i + 1) + i * 7 % 200 + 1, EXIT,
							    0, 1, X86_64_READ };
	}
	assert_latency(LATENCY_SYSCALL, calls(happenings),
		       "read 200 20100 100 198 200@58000; 0 doubtful, 0 unfinished");
}

TEST(a_call_is_named_from_its_programs_table_or_not_at_all)
{
	const struct happening happenings[] = { { 10, ENTRY, 0, 1, 3 },
						{ 11, EXIT, 0, 1, 3 },
						{ 0 } };
	struct scene scene = calls(happenings);

	assert_latency(LATENCY_SYSCALL, scene, "close 1 1 1 1 1@10; 0 doubtful, 0 unfinished");
	scene.mapped_addr = 0xf7000000;
	assert_latency(LATENCY_SYSCALL, scene, "read 1 1 1 1 1@10; 0 doubtful, 0 unfinished");
	scene.mapped_addr = 0;
	assert_latency(LATENCY_SYSCALL, scene, "syscall 3 1 1 1 1 1@10; 0 doubtful, 0 unfinished");
}

TEST(no_call_is_paired_across_a_loss_even_one_that_is_told_later)
{
	/* Thread 2 leaves one read and enters another in CPU 0's gap, and then moves to CPU 1. */
	const struct happening happenings[] = {
		{ 10, ENTRY, 0, 1, X86_64_WRITE },
		{ 12, EXIT, 0, 1, X86_64_WRITE },
		{ 15, ENTRY, 0, 2, X86_64_READ },
		{ 500, EXIT, 1, 2, X86_64_READ },
		{ 600, LOST, 0, 0, 0 },
		{ 610, ENTRY, 0, 1, X86_64_WRITE },
		{ 613, EXIT, 0, 1, X86_64_WRITE },
		{ 620, ENTRY, 0, 1, X86_64_READ },
		{ 0 },
	};

	assert_latency(LATENCY_SYSCALL, calls(happenings),
		       "write 2 5 2 3 3@610; 1 doubtful, 1 unfinished");
}

TEST(a_loss_with_no_time_is_doubted_or_announced)
{
	const struct happening happenings[] = {
		{ 10, ENTRY, 0, 1, X86_64_WRITE },
		{ 12, EXIT, 0, 1, X86_64_WRITE },
		{ 15, ENTRY, 0, 2, X86_64_READ },
		{ 500, EXIT, 1, 2, X86_64_READ },
		{ 0 },
	};
	struct scene scene = calls(happenings);

	scene.losses.lost_samples = 2;
	assert_latency(LATENCY_SYSCALL, scene, "write 1 2 2 2 2@10; 1 doubtful, 0 unfinished");
	scene.losses = (struct recording_health){ .lost_trace_events = 2 };
	assert_latency(LATENCY_SYSCALL, scene,
		       "read 1 485 485 485 485@15; write 1 2 2 2 2@10; "
		       "0 doubtful, 0 unfinished, untrusted");
}

TEST(interrupts_nest_on_each_cpu_and_a_loss_parts_them)
{
	const struct tracepoint tracepoints[] = {
		NUMBER("irq", "softirq_entry", 1, "vec"),
		NUMBER("irq", "softirq_exit", 2, "vec"),
		NUMBER("irq", "irq_handler_entry", 3, "irq"),
		NUMBER("irq", "irq_handler_exit", 4, "irq"),
	};
	const struct happening happenings[] = {
		{ 10, 0, 0, 1, 3 }, { 11, 2, 1, 2, 9 },
		{ 12, 2, 0, 1, 9 }, { 15, 3, 0, 1, 9 },
		{ 16, 3, 1, 2, 9 }, { 30, 1, 0, 1, 3 },
		{ 40, 2, 0, 1, 9 }, { 90, LOST, 0, 0, 0 },
		{ 99, 3, 0, 1, 9 }, { 0 },
	};

	assert_latency(
		LATENCY_IRQ,
		(struct scene){ .tracepoints = tracepoints, .count = 4, .happenings = happenings },
		"softirq:NET_RX 1 20 20 20 20@10; irq 9 2 8 3 5 5@11; 0 doubtful, 0 unfinished");
}

RUN_TESTS(cmocka_unit_test(a_format_that_kills_or_stalls_the_library_costs_only_its_own_wording),
	  cmocka_unit_test(tracing_data_that_is_cut_anywhere_is_called_damaged),
	  cmocka_unit_test(merge_joins_tracepoints_by_their_formats_and_not_by_their_ids),
	  cmocka_unit_test(percentiles_are_by_nearest_rank),
	  cmocka_unit_test(a_call_is_named_from_its_programs_table_or_not_at_all),
	  cmocka_unit_test(no_call_is_paired_across_a_loss_even_one_that_is_told_later),
	  cmocka_unit_test(a_loss_with_no_time_is_doubted_or_announced),
	  cmocka_unit_test(interrupts_nest_on_each_cpu_and_a_loss_parts_them))
