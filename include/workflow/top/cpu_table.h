/* The table of CPU use by process: `perfrig cpu`, and what others show without perf events. */
#pragma once

#include "record/session/session.h"
#include "report/view/table.h"

/*
 * Takes the duration, the command and `per_thread` from `wanted`. With no end in sight, text is a
 * new table every second; otherwise there is one table, at the end.
 */
MUST_CHECK struct error *cpu_table_run(struct device *device, const struct session_options *wanted,
				       enum table_format format);

/* If `failure` says that the kernel has no perf events, says so and shows the table instead. */
MUST_CHECK struct error *cpu_table_stand_in(struct error *failure, struct device *device,
					    const struct session_options *wanted);
