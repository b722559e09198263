#include "perfdata/read/notes.h"

#include "base/string_table.h"
#include "perfdata/wire/notes_layout.h"

struct note_reader {
	struct cursor rest;
	bool is_ours, is_spoiled;
	struct string_table texts;
	VECTOR(struct recorded_symbol) symbols;
};

struct note_reader *note_reader_create(void)
{
	return xcalloc(1, sizeof(struct note_reader));
}

void note_reader_destroy(struct note_reader *reader)
{
	if (!reader)
		return;
	string_table_release(&reader->texts);
	vector_release(&reader->symbols);
	free(reader);
}

void note_reader_feed(struct note_reader *reader, struct bytes payload)
{
	struct cursor cursor = cursor_over(payload, false);
	struct bytes magic = cursor_bytes(&cursor, NOTES_MAGIC_SIZE);

	reader->rest = (struct cursor){ 0 };
	reader->is_spoiled = false;
	reader->is_ours = magic.size && memcmp(magic.data, NOTES_MAGIC, magic.size) == 0;
	if (!reader->is_ours)
		return;
	uint8_t version = cursor_u8(&cursor);
	uint32_t checksum = cursor_u32(&cursor);

	reader->is_spoiled = cursor.failed || version != NOTES_VERSION ||
			     checksum != checksum_of((struct bytes){ cursor.next, cursor.left });
	if (!reader->is_spoiled)
		reader->rest = cursor;
}

static const char *keep_text(struct note_reader *reader, struct cursor *body)
{
	return string_table_get(&reader->texts,
				string_table_intern(&reader->texts, cursor_string(body)));
}

static void read_text_fact(struct note_reader *reader, struct cursor *body,
			   struct recording_info *info)
{
	const char **const places[] = {
		[FACT_PRODUCER_VERSION] = &info->producer_version,
		[FACT_COMMAND_LINE] = &info->command_line,
		[FACT_HOSTNAME] = &info->hostname,
		[FACT_OS_RELEASE] = &info->os_release,
		[FACT_MACHINE] = &info->machine,
		[FACT_CPU_DESCRIPTION] = &info->cpu_description,
		[FACT_BOOT_ID] = &info->boot_id,
		[FACT_DEVICE] = &info->device,
	};
	uint32_t fact = cursor_u32(body);
	const char *text = keep_text(reader, body);

	if (body->failed || fact >= ARRAY_SIZE(places) || !places[fact])
		return;
	*places[fact] = text;
	if (fact == FACT_MACHINE)
		info->arch = arch_from_name(text);
}

static void read_number_fact(struct cursor *body, struct recording_info *info,
			     struct recording_health *health)
{
	uint32_t fact = cursor_u32(body);
	uint64_t number = cursor_u64(body);

	if (fact == FACT_CPU_COUNT)
		info->cpu_count = MIN(number, UINT32_MAX);
	else if (fact == FACT_WALL_CLOCK_NS)
		info->wall_clock_ns = number;
	else if (fact == FACT_SAMPLE_CLOCK_NS)
		info->sample_clock_ns = number;
	else if (fact == FACT_LOST_MARKERS)
		health->lost_markers = number;
	else if (fact == FACT_LOST_SWITCHES)
		health->lost_switches = number;
}

static void read_source_name(struct note_reader *reader, struct cursor *body,
			     struct recording_info *info)
{
	uint32_t source = cursor_u32(body);
	const char *name = keep_text(reader, body);

	if (!body->failed && source < info->sources.count)
		info->sources.items[source].name = name;
}

static struct build_id read_id(struct cursor *body)
{
	return build_id_from_bytes(cursor_bytes(body, cursor_u8(body)));
}

static void read_identity(struct cursor *body, struct identity_event *identity)
{
	struct elf_identity *elf = &identity->identity;

	*identity = (struct identity_event){ .path = cursor_string(body) };
	identity->file.major = cursor_u32(body);
	identity->file.minor = cursor_u32(body);
	identity->file.inode = cursor_u64(body);
	elf->build_id = read_id(body);
	elf->fingerprint = read_id(body);
	elf->segment_count = cursor_u8(body);
	if (elf->segment_count > ELF_MAX_SEGMENTS) {
		body->failed = true;
		return;
	}
	for (uint32_t i = 0; i < elf->segment_count; i++) {
		elf->segments[i].file_offset = cursor_u64(body);
		elf->segments[i].image_vaddr = cursor_u64(body);
		elf->segments[i].file_size = cursor_u64(body);
		elf->segments[i].memory_size = cursor_u64(body);
		elf->segments[i].flags = cursor_u32(body);
	}
}

static void read_kernel_symbols(struct note_reader *reader, struct cursor *body,
				struct symbols_event *symbols)
{
	reader->symbols.count = 0;
	while (body->left && !body->failed) {
		struct recorded_symbol symbol = { .address = cursor_u64(body) };

		symbol.size = cursor_u32(body);
		symbol.name = cursor_string(body);
		vector_push(&reader->symbols, symbol);
	}
	*symbols = (struct symbols_event){ .path = "[kernel.kallsyms]",
					   .symbols = reader->symbols.items,
					   .count = reader->symbols.count,
					   .is_kernel = true };
}

static void read_contents(struct cursor *body, struct contents_event *contents)
{
	contents->path = cursor_string(body);
	contents->build_id = read_id(body);
	contents->contents = cursor_bytes(body, cursor_u32(body));
}

static void read_timed_event(struct cursor *body, struct event *event)
{
	event->time_ns = cursor_u64(body);
	event->pid = cursor_u32(body);
	event->tid = cursor_u32(body);
	if (event->kind == EVENT_PRIORITY)
		event->priority = (int32_t)cursor_u32(body);
	if (event->kind == EVENT_MARKER) {
		event->marker.phase = cursor_u8(body);
		event->marker.name = cursor_string(body);
		event->marker.comm = cursor_string(body);
		body->failed |= event->marker.phase > MARKER_END;
	}
}

static struct event *start_event(struct event *event, enum event_kind kind)
{
	*event = (struct event){
		.kind = kind, .pid = EVENT_NO_ID, .tid = EVENT_NO_ID, .cpu = EVENT_NO_ID
	};
	return event;
}

enum note_result note_reader_next(struct note_reader *reader, struct recording_info *info,
				  struct recording_health *health, struct event *event)
{
	if (reader->is_ours)
		info->producer = PRODUCER_PERFRIG;
	while (!reader->is_spoiled && reader->rest.left >= 4) {
		uint16_t kind = cursor_u16(&reader->rest);
		struct cursor body = cursor_split(&reader->rest, cursor_u16(&reader->rest));
		bool is_event = kind >= NOTE_KIND_IDENTITY && kind <= NOTE_KIND_SPAN;

		if (kind == NOTE_KIND_TEXT_FACT)
			read_text_fact(reader, &body, info);
		else if (kind == NOTE_KIND_NUMBER_FACT)
			read_number_fact(&body, info, health);
		else if (kind == NOTE_KIND_SOURCE_NAME)
			read_source_name(reader, &body, info);
		else if (kind == NOTE_KIND_IDENTITY)
			read_identity(&body, &start_event(event, EVENT_IDENTITY)->identity);
		else if (kind == NOTE_KIND_KERNEL_SYMBOLS)
			read_kernel_symbols(reader, &body,
					    &start_event(event, EVENT_SYMBOLS)->symbols);
		else if (kind == NOTE_KIND_CONTENTS)
			read_contents(&body, &start_event(event, EVENT_CONTENTS)->contents);
		else if (is_event)
			read_timed_event(
				&body,
				start_event(event, EVENT_MARKER + (kind - NOTE_KIND_MARKER)));
		else if (kind != NOTE_KIND_PADDING)
			health->unknown_records++;
		reader->is_spoiled = body.failed;
		if (is_event && !body.failed)
			return NOTE_EVENT;
	}
	enum note_result result = reader->is_spoiled ? NOTE_DAMAGED : NOTE_END;

	reader->rest = (struct cursor){ 0 };
	reader->is_spoiled = false;
	return result;
}
