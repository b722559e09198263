/* The names that perf and simpleperf give an event which the recording does not name. */
#pragma once

#include <linux/perf_event.h>

#include "base/buffer.h"

void attr_name_as_perf(const struct perf_event_attr *attr, struct buffer *name);
/* `listed` is the name without modifiers, or NULL. */
void attr_name_as_simpleperf(const struct perf_event_attr *attr, const char *listed,
			     struct buffer *name);
