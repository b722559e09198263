/* Markers, wake-ups and priorities come outside the time order, so they are applied at the end. */
#pragma once

#include "report/space/timeline.h"

typedef VECTOR(struct event) late_event_list;

void late_events_keep(late_event_list *events, struct timeline *timeline,
		      const struct event *event);
/* Every life must have ended. */
void late_events_apply(late_event_list *events, struct timeline *timeline,
		       const struct tasks *tasks);
