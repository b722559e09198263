/*
 * A payload is the magic, a version byte, a checksum of the rest, and notes: u16 kind, u16 size
 * and that many bytes. Numbers are little-endian on every device. docs/recording.md has the fields.
 * Readers skip kinds and trailing fields that they do not know, so neither needs a new version.
 */
#pragma once

#include "perfdata/wire/notes_writer.h"

#define NOTES_MAGIC "perfrig"

enum {
	NOTES_VERSION = 1,
	NOTES_MAGIC_SIZE = sizeof(NOTES_MAGIC) - 1,
	NOTES_HEADER_SIZE = NOTES_MAGIC_SIZE + 1 + 4,
};

enum note_kind {
	NOTE_KIND_PADDING,
	NOTE_KIND_TEXT_FACT,
	NOTE_KIND_NUMBER_FACT,
	NOTE_KIND_SOURCE_NAME,
	NOTE_KIND_IDENTITY,
	NOTE_KIND_KERNEL_SYMBOLS,
	NOTE_KIND_CONTENTS,
	/* These four are in the order of their events. */
	NOTE_KIND_MARKER,
	NOTE_KIND_WAKEUP,
	NOTE_KIND_PRIORITY,
	NOTE_KIND_SPAN,
};
