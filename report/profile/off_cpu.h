/*
 * perfrig's `off-cpu` event samples a thread as it leaves the CPU. Such a sample is held until the
 * thread runs again, which gives its weight, and dropped if the thread was only pre-empted.
 */
#pragma once

#include "report/profile/profile.h"

/* All that a profile may keep of one sample, on its way there. */
struct pending_sample {
	struct sample sample;
	struct sample_moment moment;
	struct bytes payload;
};

/* The sample that each thread left as it went to sleep. All zeros is none. */
struct open_waits {
	VECTOR(struct pending_sample) by_life;
};

void off_cpu_hold(struct open_waits *waits, const struct tasks *tasks,
		  const struct pending_sample *held);
/* For an EVENT_SWITCH, _EXIT or _SAMPLE. Returns whether a sample is now complete. */
bool off_cpu_release(struct open_waits *waits, struct tasks *tasks, const struct event *event,
		     struct pending_sample *held);
/* At the end: gives one more of the samples whose threads never ran again. */
bool off_cpu_release_last(struct open_waits *waits, const struct timeline *timeline,
			  struct pending_sample *held);
