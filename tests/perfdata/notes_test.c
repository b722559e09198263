/* Every kind of note, and one that only a later perfrig knows, survives `merge` and the backlog. */
#include "support/unit.h"

#include "perfdata/backlog/backlog.h"
#include "perfdata/merge/merge.h"
#include "perfdata/read/facts.h"
#include "perfdata/write/event_writer.h"
#include "support/reading.h"

enum {
	KIND_FROM_THE_FUTURE = 999,
	NOTE_TIME_NS = 5000,
};

/* Returns false for a kind that is no note. There is no default: each new kind needs an example. */
static bool make_example(enum event_kind kind, struct event *event)
{
	static const struct recorded_symbol symbol = { 0xc0001000, 16, "schedule" };
	static const struct bytes text = { (const uint8_t *)"text", 4 };

	*event = (struct event){ .kind = kind, .pid = 7, .tid = 7, .time_ns = NOTE_TIME_NS };
	switch (kind) {
	case EVENT_IDENTITY:
		event->identity = (struct identity_event){ .path = "/bin/app" };
		break;
	case EVENT_SYMBOLS:
		event->symbols = (struct symbols_event){ .symbols = &symbol, .count = 1 };
		break;
	case EVENT_CONTENTS:
		event->contents = (struct contents_event){ .path = "[vdso]", .contents = text };
		break;
	case EVENT_MARKER:
		event->marker = (struct marker_event){ MARKER_INSTANT, "launch", "app" };
		break;
	case EVENT_GAUGE:
		event->gauge = (struct gauge_event){ GAUGE_TEMPERATURE, -5000, 85000, "soc" };
		break;
	case EVENT_BLOCKED:
		event->blocked = (struct blocked_event){ 0x7000, 0x1000, text, &symbol, 1, 8 };
		break;
	case EVENT_UNKNOWN_NOTE:
		event->unknown_note = (struct unknown_note){ KIND_FROM_THE_FUTURE, text };
		break;
	case EVENT_WAKEUP:
	case EVENT_PRIORITY:
	case EVENT_SPAN:
		break;
	case EVENT_SAMPLE:
	case EVENT_MMAP:
	case EVENT_COMM:
	case EVENT_FORK:
	case EVENT_EXIT:
	case EVENT_SWITCH:
	case EVENT_KSYMBOL:
	case EVENT_LOST:
		return false;
	}
	return true;
}

/* The off-CPU event comes first here, where `record` never puts it. */
static void write_examples(struct buffer *records)
{
	struct event_source sources[] = {
		{ .name = OFF_CPU_EVENT_NAME,
		  .attr = { .type = PERF_TYPE_SOFTWARE,
			    .config = PERF_COUNT_SW_CONTEXT_SWITCHES } },
		{ .name = "cpu-clock",
		  .attr = { .type = PERF_TYPE_SOFTWARE, .context_switch = true } },
	};
	CLEANUP(note_writer_release)
	struct note_writer notes = { .records = fields_native(records) };
	AUTO(recording) *empty = recording_open_stream("empty");
	struct recording_info info = *recording_info(empty);
	struct event event;

	info.boot_id = "one boot";
	info.cpu_count = 3;
	info.sources.items = sources;
	info.sources.count = ARRAY_SIZE(sources);
	event_writer_start(&notes, &info);
	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
		if (make_example(kind, &event))
			event_writer_put(&notes, &info, &event);
	facts_note_losses(&notes, &(struct recording_health){ .lost_switches = 5 });
	note_writer_end_round(&notes);
}

static size_t count_kind(const struct reading *reading, enum event_kind kind)
{
	size_t count = 0;

	vector_for_each (read, &reading->events)
		count += read->event.kind == kind;
	return count;
}

TEST(what_a_source_is_for_does_not_depend_on_its_place)
{
	AUTO_BUFFER records = { 0 };
	AUTO_READING got = { 0 };

	write_examples(&records);
	assert_ok(reading_of_bytes(&got, buffer_bytes(&records)));
	assert_true(got.info->sources.items[0].is_off_cpu);
	assert_false(got.info->sources.items[1].is_off_cpu);
	assert_true(got.info->has_off_cpu_source);
	assert_true(got.info->has_switches);
	assert_int_equal(got.info->main_source, 1);
}

TEST(merge_keeps_every_kind_of_note_and_adds_up_losses)
{
	AUTO_BUFFER records = { 0 };
	AUTO_READING got = { 0 };
	struct event event;

	write_examples(&records);
	const char *input = scratch_file("input.data", records.data, records.size);
	const char *output = scratch_path("merged.data");

	assert_ok(merge_recordings((const char *[]){ input, input }, 2, output));
	assert_ok(reading_of_path(&got, output));
	/* A marker reaches every recording that runs at the time, so it is kept once. */
	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
		if (make_example(kind, &event))
			assert_int_equal(count_kind(&got, kind), kind == EVENT_MARKER ? 1 : 2);
	vector_for_each (read, &got.events) {
		if (read->event.kind == EVENT_UNKNOWN_NOTE) {
			assert_int_equal(read->event.unknown_note.kind, KIND_FROM_THE_FUTURE);
			assert_int_equal(read->event.unknown_note.body.size, strlen("text"));
		}
	}
	assert_int_equal(got.info->cpu_count, 3);
	assert_int_equal(got.health->lost_switches, 10);
}

TEST(the_backlog_keeps_every_note_that_has_no_time)
{
	AUTO(backlog) *backlog = backlog_create((struct backlog_limits){ 0 });
	AUTO_BUFFER records = { 0 };
	AUTO_BUFFER head = { 0 };
	AUTO_READING got = { 0 };
	struct event event;

	write_examples(&records);
	backlog_add(backlog, buffer_bytes(&records), 0, 0);
	backlog_add(backlog, (struct bytes){ (const uint8_t *)"", 0 }, 1, 0);
	assert_int_equal(backlog_first(backlog), 1);
	backlog_put_head(backlog, &head);
	assert_ok(reading_of_bytes(&got, buffer_bytes(&head)));
	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
		if (make_example(kind, &event))
			assert_int_equal(count_kind(&got, kind), event_timing(kind) == TIMING_NONE);
	assert_string_equal(got.info->boot_id, "one boot");
	assert_int_equal(got.health->lost_switches, 0);
}

RUN_TESTS(cmocka_unit_test(what_a_source_is_for_does_not_depend_on_its_place),
	  cmocka_unit_test(merge_keeps_every_kind_of_note_and_adds_up_losses),
	  cmocka_unit_test(the_backlog_keeps_every_note_that_has_no_time))
