/*
 * What perfrig adds to perf.data. Notes fill records of the retired type HEADER_EVENT_TYPE, which
 * other readers skip. So they are in the file once they are known, and survive a killed recorder.
 */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/error.h"
#include "perfdata/read/recording.h"

struct note_reader;

struct note_reader *note_reader_create(void);

/* Takes one record's payload. A payload that is not perfrig's is ignored. */
void note_reader_feed(struct note_reader *reader, struct bytes payload);

enum note_result {
	NOTE_END,
	NOTE_EVENT,
	NOTE_DAMAGED, /* The rest of this payload is skipped. */
};

/*
 * Decodes up to the next note that is an event, which holds until the next call. Notes about the
 * recording as a whole go to `info` and `health`; their strings live as long as the reader.
 */
enum note_result note_reader_next(struct note_reader *reader, struct recording_info *info,
				  struct recording_health *health, struct event *event);

void note_reader_destroy(struct note_reader *reader);
DEFINE_AUTO(note_reader)

/*
 * Whether later samples may depend on a note. The others go with the samples around them: events
 * with a time, and counts of what was lost.
 */
bool note_is_lasting(uint16_t kind, struct cursor body);
