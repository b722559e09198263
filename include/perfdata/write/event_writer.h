/* Encodes decoded events again, as pipe-mode perf.data in this machine's byte order. */
#pragma once

#include "perfdata/read/recording.h"
#include "perfdata/wire/notes_writer.h"

/* Starts a stream with the sources and facts of `info`. */
void event_writer_start(struct note_writer *writer, const struct recording_info *info);
/* Events that have a place in the time order must come in it. Contents must fit one note. */
void event_writer_put(struct note_writer *writer, const struct recording_info *info,
		      const struct event *event);
void event_writer_put_losses(struct note_writer *writer, const struct recording_health *health);
