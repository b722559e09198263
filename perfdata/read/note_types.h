/* The kinds of note that are read as events. */
#pragma once

#include "base/cursor.h"
#include "base/vector.h"
#include "perfdata/wire/notes_layout.h"

typedef VECTOR(struct recorded_symbol) recorded_symbol_list;

struct note_input {
	struct cursor body;	       /* A reader fails it if the note is malformed. */
	recorded_symbol_list *symbols; /* room that lasts until the next note */
};

struct note_type {
	enum note_kind note_kind;
	enum event_kind event_kind;
	/* Reads what follows the time and the task, if the kind has those. May be NULL. */
	void (*read)(struct note_input *note, struct event *event);
};

/* A kind that this perfrig does not know is read as EVENT_UNKNOWN_NOTE. */
const struct note_type *note_type_of(uint16_t note_kind);
