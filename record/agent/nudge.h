/*
 * Makes the kernel write a record to a ring. That brings out the count of what the ring has lost,
 * and tells the time on the samples' clock, on kernels that have no other way to say either.
 */
#pragma once

#include "event_plan.h"
#include "ring.h"

/* Returns false if the agent cannot run on the ring's CPU. */
bool nudge_ring(const struct event_plan *plan, const struct ring *ring, uint32_t cpu);
/* Such a record does not belong in the recording. */
bool record_is_nudge(const struct record_header *record);
