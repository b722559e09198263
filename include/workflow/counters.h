/* `perfrig stat` and `perfrig list`. */
#pragma once

#include "record/session/session.h"
#include "report/view/table.h"

MUST_CHECK struct error *counters_count(const struct device_options *device,
					const struct session_options *wanted,
					enum table_format format);
/* With `patterns`, only the events of such a kind, or whose names hold or match one of them. */
MUST_CHECK struct error *counters_list(const struct device_options *device, char *const *patterns,
				       enum table_format format);
