/* The notes that hold one text or number about a whole recording, and where each is kept. */
#pragma once

#include "perfdata/read/recording.h"
#include "perfdata/wire/notes_writer.h"

/* These ignore a fact that they do not know. The text must outlive `info`. */
void facts_take_text(struct recording_info *info, uint32_t fact, const char *text);
void facts_take_number(struct recording_info *info, struct recording_health *health, uint32_t fact,
		       uint64_t number);

/* Whether the fact counts what has been lost so far. A later note of it replaces the earlier. */
bool fact_is_loss(uint32_t fact);
/* Adds up the losses that facts count. */
void facts_add_losses(struct recording_health *sum, const struct recording_health *part);

void facts_note_info(struct note_writer *writer, const struct recording_info *info);
void facts_note_losses(struct note_writer *writer, const struct recording_health *health);
