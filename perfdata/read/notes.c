/* Checks a payload of notes, and hands each note to its reader. */
#include "perfdata/read/notes.h"

#include "base/string_table.h"
#include "note_types.h"
#include "perfdata/read/facts.h"
#include "sources.h"

struct note_reader {
	struct cursor rest;
	bool is_ours, is_spoiled;
	struct string_table texts;
	recorded_symbol_list symbols;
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

/* Returns false for a note that is not about the recording as a whole. */
static bool read_general_note(struct note_reader *reader, uint16_t kind, struct cursor *body,
			      struct recording_info *info, struct recording_health *health)
{
	if (kind == NOTE_KIND_NUMBER_FACT) {
		uint32_t fact = cursor_u32(body);

		facts_take_number(info, health, fact, cursor_u64(body));
		return true;
	}
	if (kind != NOTE_KIND_TEXT_FACT && kind != NOTE_KIND_SOURCE_NAME)
		return kind == NOTE_KIND_PADDING;
	uint32_t key = cursor_u32(body);
	const char *text = keep_text(reader, body);

	if (!body->failed && kind == NOTE_KIND_TEXT_FACT)
		facts_take_text(info, key, text);
	else if (!body->failed && key < info->sources.count)
		source_rename(info, key, text);
	return true;
}

static void read_event(uint16_t kind, struct note_input *note, struct event *event)
{
	const struct note_type *type = note_type_of(kind);
	struct cursor *body = &note->body;

	*event = (struct event){
		.kind = type->event_kind, .pid = EVENT_NO_ID, .tid = EVENT_NO_ID, .cpu = EVENT_NO_ID
	};
	if (event_timing(event->kind) == TIMING_OUT_OF_ORDER) {
		event->time_ns = cursor_u64(body);
		event->pid = cursor_u32(body);
		event->tid = cursor_u32(body);
	}
	if (event->kind == EVENT_UNKNOWN_NOTE)
		event->unknown_note = (struct unknown_note){ kind, cursor_bytes(body, body->left) };
	else if (type->read)
		type->read(note, event);
}

bool note_is_lasting(uint16_t kind, struct cursor body)
{
	if (kind == NOTE_KIND_NUMBER_FACT)
		return !fact_is_loss(cursor_u32(&body));
	return kind != NOTE_KIND_PADDING &&
	       event_timing(note_type_of(kind)->event_kind) == TIMING_NONE;
}

enum note_result note_reader_next(struct note_reader *reader, struct recording_info *info,
				  struct recording_health *health, struct event *event)
{
	if (reader->is_ours)
		info->producer = PRODUCER_PERFRIG;
	while (!reader->is_spoiled && reader->rest.left >= NOTE_HEADING_SIZE) {
		uint16_t kind = cursor_u16(&reader->rest);
		struct note_input note = { cursor_split(&reader->rest, cursor_u16(&reader->rest)),
					   &reader->symbols };
		bool is_event = !read_general_note(reader, kind, &note.body, info, health);

		if (is_event) {
			read_event(kind, &note, event);
			health->unknown_records += event->kind == EVENT_UNKNOWN_NOTE;
		}
		reader->is_spoiled = note.body.failed;
		if (is_event && !reader->is_spoiled)
			return NOTE_EVENT;
	}
	enum note_result result = reader->is_spoiled ? NOTE_DAMAGED : NOTE_END;

	reader->rest = (struct cursor){ 0 };
	reader->is_spoiled = false;
	return result;
}
