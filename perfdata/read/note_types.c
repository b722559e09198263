/*
 * Decodes the notes that are events. To add a kind, give it a number in notes_layout.h, a kind in
 * event.h and a row in the table below. The compiler then asks for its timing, its writer and an
 * example in notes_test.c. Its timing is all that `merge` and the backlog need to carry it.
 */
#include "note_types.h"

static struct build_id read_id(struct cursor *body)
{
	return build_id_from_bytes(cursor_bytes(body, cursor_u8(body)));
}

static void read_identity(struct note_input *note, struct event *event)
{
	struct cursor *body = &note->body;
	struct identity_event *identity = &event->identity;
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
	if (body->left) {
		elf->code_fingerprint = read_id(body);
		identity->outer_path = cursor_string(body);
	}
}

static void read_symbols(struct note_input *note)
{
	struct cursor *body = &note->body;

	note->symbols->count = 0;
	while (body->left && !body->failed) {
		struct recorded_symbol symbol = { .address = cursor_u64(body) };

		symbol.size = cursor_u32(body);
		symbol.name = cursor_string(body);
		vector_push(note->symbols, symbol);
	}
}

static void read_kernel_symbols(struct note_input *note, struct event *event)
{
	read_symbols(note);
	event->symbols = (struct symbols_event){ .path = "[kernel.kallsyms]",
						 .symbols = note->symbols->items,
						 .count = note->symbols->count,
						 .is_kernel = true };
}

static void read_contents(struct note_input *note, struct event *event)
{
	struct cursor *body = &note->body;

	event->contents.path = cursor_string(body);
	event->contents.build_id = read_id(body);
	event->contents.contents = cursor_bytes(body, cursor_u32(body));
	event->contents.written = (struct writing_times){ 0 };
	if (body->left) {
		event->contents.written.after_ns = cursor_u64(body);
		event->contents.written.by_ns = cursor_u64(body);
	}
}

static void read_marker(struct note_input *note, struct event *event)
{
	struct cursor *body = &note->body;

	event->marker.phase = cursor_u8(body);
	event->marker.name = cursor_string(body);
	event->marker.comm = cursor_string(body);
	body->failed |= event->marker.phase > MARKER_END;
}

static void read_priority(struct note_input *note, struct event *event)
{
	event->priority = (int32_t)cursor_u32(&note->body);
}

static void read_gauge(struct note_input *note, struct event *event)
{
	struct cursor *body = &note->body;

	event->cpu = cursor_u32(body);
	event->gauge.kind = cursor_u8(body);
	event->gauge.value = (int64_t)cursor_u64(body);
	event->gauge.limit = (int64_t)cursor_u64(body);
	event->gauge.name = cursor_string(body);
}

static void read_blocked(struct note_input *note, struct event *event)
{
	struct cursor *body = &note->body;
	struct blocked_event *blocked = &event->blocked;

	event->cpu = cursor_u32(body);
	blocked->holder_tid = cursor_u32(body);
	blocked->stack_pointer = cursor_u64(body);
	blocked->runtime_addr = cursor_u64(body);
	blocked->stack = cursor_bytes(body, cursor_u32(body));
	struct note_input frames = { cursor_split(body, cursor_u32(body)), note->symbols };

	read_symbols(&frames);
	body->failed |= frames.body.failed;
	blocked->kernel_frames = note->symbols->items;
	blocked->kernel_frame_count = note->symbols->count;
}

const struct note_type *note_type_of(uint16_t note_kind)
{
	static const struct note_type unknown = { .event_kind = EVENT_UNKNOWN_NOTE };
	static const struct note_type types[] = {
		{ NOTE_KIND_IDENTITY, EVENT_IDENTITY, read_identity },
		{ NOTE_KIND_KERNEL_SYMBOLS, EVENT_SYMBOLS, read_kernel_symbols },
		{ NOTE_KIND_CONTENTS, EVENT_CONTENTS, read_contents },
		{ NOTE_KIND_MARKER, EVENT_MARKER, read_marker },
		{ NOTE_KIND_WAKEUP, EVENT_WAKEUP, NULL },
		{ NOTE_KIND_PRIORITY, EVENT_PRIORITY, read_priority },
		{ NOTE_KIND_SPAN, EVENT_SPAN, NULL },
		{ NOTE_KIND_GAUGE, EVENT_GAUGE, read_gauge },
		{ NOTE_KIND_BLOCKED, EVENT_BLOCKED, read_blocked },
	};

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (types[i].note_kind == note_kind)
			return &types[i];
	return &unknown;
}
