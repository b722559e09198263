/* Encodes each kind of note, and packs the notes into records. */
#include "perfdata/wire/notes_layout.h"

enum {
	MAX_NOTES_SIZE = WRITER_MAX_RECORD_SIZE - WRITER_RECORD_HEADER_SIZE - NOTES_HEADER_SIZE,
	MAX_TEXT_SIZE = 8192,
};

static void flush_notes(struct note_writer *writer)
{
	struct buffer *records = writer->records.buffer;
	size_t start = put_record_start(writer->records, TOOL_RECORD_NOTES, 0);

	while ((NOTES_HEADER_SIZE + writer->notes.size) % 8)
		put_u8(fields_little_endian(&writer->notes), NOTE_KIND_PADDING);
	buffer_append_string(records, NOTES_MAGIC);
	put_u8(writer->records, NOTES_VERSION);
	put_u32(fields_little_endian(records), checksum_of(buffer_bytes(&writer->notes)));
	buffer_append(records, writer->notes.data, writer->notes.size);
	buffer_truncate(&writer->notes, 0);
	put_record_end(writer->records, start);
}

void note_writer_flush(struct note_writer *writer)
{
	if (writer->notes.size)
		flush_notes(writer);
}

void note_writer_end_round(struct note_writer *writer)
{
	note_writer_flush(writer);
	put_record_end(writer->records,
		       put_record_start(writer->records, TOOL_RECORD_FINISHED_ROUND, 0));
}

void note_writer_release(struct note_writer *writer)
{
	buffer_release(&writer->notes);
}

static void add_note(struct note_writer *writer, enum note_kind kind, const struct buffer *body)
{
	if (writer->notes.size + NOTE_HEADING_SIZE + body->size > MAX_NOTES_SIZE)
		flush_notes(writer);
	put_u16(fields_little_endian(&writer->notes), kind);
	put_u16(fields_little_endian(&writer->notes), body->size);
	buffer_append(&writer->notes, body->data, body->size);
}

static void put_text(struct field_writer out, const char *text)
{
	buffer_append(out.buffer, text, strnlen(text, MAX_TEXT_SIZE));
	put_u8(out, 0);
}

static void put_id(struct field_writer out, const struct build_id *id)
{
	put_u8(out, id->size);
	buffer_append(out.buffer, id->bytes, id->size);
}

static void add_numbered_text(struct note_writer *writer, enum note_kind kind, uint32_t number,
			      const char *text)
{
	AUTO_BUFFER body = { 0 };

	put_u32(fields_little_endian(&body), number);
	buffer_append(&body, text, strnlen(text, NOTE_MAX_DATA_SIZE));
	put_u8(fields_little_endian(&body), 0);
	add_note(writer, kind, &body);
}

void note_text_fact(struct note_writer *writer, enum note_fact fact, const char *text)
{
	add_numbered_text(writer, NOTE_KIND_TEXT_FACT, fact, text);
}

void note_source_name(struct note_writer *writer, uint32_t source, const char *name)
{
	add_numbered_text(writer, NOTE_KIND_SOURCE_NAME, source, name);
}

void note_number_fact(struct note_writer *writer, enum note_fact fact, uint64_t number)
{
	AUTO_BUFFER body = { 0 };

	put_u32(fields_little_endian(&body), fact);
	put_u64(fields_little_endian(&body), number);
	add_note(writer, NOTE_KIND_NUMBER_FACT, &body);
}

void note_identity(struct note_writer *writer, const struct identity_event *identity)
{
	AUTO_BUFFER body = { 0 };
	struct field_writer out = fields_little_endian(&body);
	const struct elf_identity *elf = &identity->identity;

	put_text(out, identity->path);
	put_u32(out, identity->file.major);
	put_u32(out, identity->file.minor);
	put_u64(out, identity->file.inode);
	put_id(out, &elf->build_id);
	put_id(out, &elf->fingerprint);
	put_u8(out, elf->segment_count);
	for (uint32_t i = 0; i < elf->segment_count; i++) {
		put_u64(out, elf->segments[i].file_offset);
		put_u64(out, elf->segments[i].image_vaddr);
		put_u64(out, elf->segments[i].file_size);
		put_u64(out, elf->segments[i].memory_size);
		put_u32(out, elf->segments[i].flags);
	}
	put_id(out, &elf->code_fingerprint);
	put_text(out, identity->outer_path ?: "");
	add_note(writer, NOTE_KIND_IDENTITY, &body);
}

static void put_symbol(struct field_writer out, const struct recorded_symbol *symbol)
{
	put_u64(out, symbol->address);
	put_u32(out, MIN(symbol->size, UINT32_MAX));
	put_text(out, symbol->name);
}

void note_kernel_symbols(struct note_writer *writer, const struct recorded_symbol *symbols,
			 size_t count)
{
	AUTO_BUFFER body = { 0 };
	struct field_writer out = fields_little_endian(&body);

	for (size_t i = 0; i < count; i++) {
		put_symbol(out, &symbols[i]);
		if (body.size >= NOTE_MAX_DATA_SIZE || i + 1 == count) {
			add_note(writer, NOTE_KIND_KERNEL_SYMBOLS, &body);
			buffer_truncate(&body, 0);
		}
	}
}

void note_contents(struct note_writer *writer, const struct contents_event *contents)
{
	AUTO_BUFFER body = { 0 };
	struct field_writer out = fields_little_endian(&body);

	put_text(out, contents->path);
	put_id(out, &contents->build_id);
	put_u32(out, contents->contents.size);
	buffer_append(&body, contents->contents.data, contents->contents.size);
	if (contents->written.by_ns) {
		put_u64(out, contents->written.after_ns);
		put_u64(out, contents->written.by_ns);
	}
	add_note(writer, NOTE_KIND_CONTENTS, &body);
}

static void put_gauge(struct field_writer out, const struct event *event)
{
	put_u32(out, event->cpu);
	put_u8(out, event->gauge.kind);
	put_u64(out, event->gauge.value);
	put_u64(out, event->gauge.limit);
	put_text(out, event->gauge.name);
}

/* The outer ends of the two stacks are left out where the note has no room for them. */
static void put_blocked(struct field_writer out, const struct event *event)
{
	const struct blocked_event *blocked = &event->blocked;
	AUTO_BUFFER frames = { 0 };

	for (size_t i = 0; i < blocked->kernel_frame_count && frames.size < MAX_TEXT_SIZE; i++)
		put_symbol(fields_little_endian(&frames), &blocked->kernel_frames[i]);
	size_t stack_size = MIN(blocked->stack.size, NOTE_MAX_DATA_SIZE - frames.size);

	put_u32(out, event->cpu);
	put_u32(out, blocked->holder_tid);
	put_u64(out, blocked->stack_pointer);
	put_u64(out, blocked->runtime_addr);
	put_u32(out, stack_size);
	buffer_append(out.buffer, blocked->stack.data, stack_size);
	put_u32(out, frames.size);
	buffer_append(out.buffer, frames.data, frames.size);
}

static void note_timed_event(struct note_writer *writer, enum note_kind kind,
			     const struct event *event)
{
	AUTO_BUFFER body = { 0 };
	struct field_writer out = fields_little_endian(&body);

	put_u64(out, event->time_ns);
	put_u32(out, event->pid);
	put_u32(out, event->tid);
	if (event->kind == EVENT_PRIORITY)
		put_u32(out, event->priority);
	if (event->kind == EVENT_GAUGE)
		put_gauge(out, event);
	if (event->kind == EVENT_BLOCKED)
		put_blocked(out, event);
	if (event->kind == EVENT_MARKER) {
		put_u8(out, event->marker.phase);
		put_text(out, event->marker.name);
		put_text(out, event->marker.comm);
	}
	add_note(writer, kind, &body);
}

void note_copy(struct note_writer *writer, uint16_t kind, struct bytes body)
{
	AUTO_BUFFER copy = { 0 };

	buffer_append(&copy, body.data, body.size);
	if (NOTE_HEADING_SIZE + copy.size <= MAX_NOTES_SIZE)
		add_note(writer, kind, &copy);
}

/* There is no default, so that the compiler asks about each new kind. */
void note_event(struct note_writer *writer, const struct event *event)
{
	switch (event->kind) {
	case EVENT_IDENTITY:
		note_identity(writer, &event->identity);
		break;
	case EVENT_SYMBOLS:
		note_kernel_symbols(writer, event->symbols.symbols, event->symbols.count);
		break;
	case EVENT_CONTENTS:
		note_contents(writer, &event->contents);
		break;
	case EVENT_MARKER:
		note_timed_event(writer, NOTE_KIND_MARKER, event);
		break;
	case EVENT_WAKEUP:
		note_timed_event(writer, NOTE_KIND_WAKEUP, event);
		break;
	case EVENT_PRIORITY:
		note_timed_event(writer, NOTE_KIND_PRIORITY, event);
		break;
	case EVENT_SPAN:
		note_timed_event(writer, NOTE_KIND_SPAN, event);
		break;
	case EVENT_GAUGE:
		note_timed_event(writer, NOTE_KIND_GAUGE, event);
		break;
	case EVENT_BLOCKED:
		note_timed_event(writer, NOTE_KIND_BLOCKED, event);
		break;
	case EVENT_UNKNOWN_NOTE:
		note_copy(writer, event->unknown_note.kind, event->unknown_note.body);
		break;
	case EVENT_SAMPLE:
	case EVENT_MMAP:
	case EVENT_COMM:
	case EVENT_FORK:
	case EVENT_EXIT:
	case EVENT_SWITCH:
	case EVENT_KSYMBOL:
	case EVENT_LOST:
		abort();
	}
}
