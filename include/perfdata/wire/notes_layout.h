/*
 * A payload is the magic, a version byte, a checksum of the rest, and notes: u16 kind, u16 size
 * and that many bytes. Numbers are little-endian on every device. docs/internals.md has the fields.
 * Readers skip kinds and trailing fields that they do not know, so neither needs a new version.
 */
#pragma once

#include "perfdata/wire/notes_writer.h"

#define NOTES_MAGIC "perfrig"

enum {
	NOTES_VERSION = 1,
	NOTES_MAGIC_SIZE = sizeof(NOTES_MAGIC) - 1,
	NOTES_HEADER_SIZE = NOTES_MAGIC_SIZE + 1 + 4,
	NOTE_HEADING_SIZE = 4,
};

/* Recordings store these values. perfdata/read/note_types.c says how to add one. */
enum note_kind {
	NOTE_KIND_PADDING = 0,
	NOTE_KIND_TEXT_FACT = 1,
	NOTE_KIND_NUMBER_FACT = 2,
	NOTE_KIND_SOURCE_NAME = 3,
	NOTE_KIND_IDENTITY = 4,
	NOTE_KIND_KERNEL_SYMBOLS = 5,
	NOTE_KIND_CONTENTS = 6,
	NOTE_KIND_MARKER = 7,
	NOTE_KIND_WAKEUP = 8,
	NOTE_KIND_PRIORITY = 9,
	NOTE_KIND_SPAN = 10,
	NOTE_KIND_GAUGE = 16,
	NOTE_KIND_BLOCKED = 17,
};
