/* The start of a recording. */
#pragma once

#include "event_plan.h"
#include "records.h"

/* Sends what describes the device and the sources: as features for perf, and again as notes. */
void header_send(const struct abilities *can, const struct event_plan *plan,
		 struct records *records);
/* Notes one moment on both clocks. A later note replaces an earlier one. */
void header_note_clock(struct note_writer *notes);
