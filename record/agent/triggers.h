/* Decides when the flight recorder takes a capture. */
#pragma once

#include "base/buffer.h"
#include "perfdata/event.h"
#include "perfdata/wire/request.h"

/* The thread name under which `perfrig mark` sends its marker. */
#define TRIGGER_COMM "perfrig mark"

struct triggers {
	const struct request *request;
	VECTOR(struct open_interval) open; /* of its marker */
	uint64_t fired_ns;		   /* 0 while it is armed */
	struct buffer cause;
};

/* From here on, SIGUSR2 fires. Call it before any fork, so that the signal kills no helper. */
void triggers_arm(struct triggers *triggers, const struct request *request);
void triggers_see_marker(struct triggers *triggers, const struct event *event);
/* The process has dropped markers, so its intervals may have ended unseen. */
void triggers_see_drops(struct triggers *triggers, uint32_t pid);
/* Every marker from before this time has been seen. */
void triggers_look(struct triggers *triggers, uint64_t time_ns);
/* Whether one has fired, and enough of what followed is recorded by this time. */
bool triggers_are_due(const struct triggers *triggers, uint64_t time_ns);
void triggers_release(struct triggers *triggers);
