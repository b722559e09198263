/* Walks notes without decoding them, for those who only keep or drop each. It needs libc alone. */
#pragma once

#include "base/cursor.h"
#include "base/text.h"
#include "perfdata/wire/notes_layout.h"

struct raw_note {
	enum note_kind kind;
	struct cursor body;
	struct bytes whole;
};

static inline bool raw_note_take(struct cursor *notes, struct raw_note *note)
{
	note->whole.data = notes->next;
	note->kind = cursor_u16(notes);
	note->body = cursor_split(notes, cursor_u16(notes));
	note->whole.size = NOTE_HEADING_SIZE + note->body.left;
	return !notes->failed;
}

/* The process whose /tmp/perf-PID.map the note has a part of, or 0. */
static inline uint32_t raw_note_jit_pid(struct raw_note note)
{
	const char *pid = note.kind == NOTE_KIND_CONTENTS
				  ? text_after(cursor_string(&note.body), "/tmp/perf-")
				  : NULL;

	return pid ? strtoul(pid, NULL, 10) : 0;
}
