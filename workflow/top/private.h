/* What the plain tables of `top` and its screen share. */
#pragma once

#include "workflow/top/top.h"

struct live_table {
	const struct live_table_options *options;
	struct session_options recording;
	struct session *session;
	struct live_profile recent;
	struct live_facts facts;
	struct session_status measured_status;
	struct buffer early_messages; /* held back for the screen, each with its NUL */
	struct buffer command_output; /* held back while the screen is up */
};

MUST_CHECK struct error *live_table_run(struct device *device,
					const struct session_options *recording,
					const struct live_table_options *options);
void live_table_release_messages(struct live_table *live);
bool live_table_is_due(const struct live_table *live);
/* Brings the facts up to date for a new table. */
void live_table_measure(struct live_table *live);

/*
 * Shows a session that has started, until it ends well or the user quits. If it fails, the last
 * table stays until then.
 */
MUST_CHECK struct error *live_screen_follow(struct live_table *live);
