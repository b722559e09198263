/* Recordings that stay on their device: starting one, and fetching what they stored. */
#pragma once

#include "record/session/session.h"
#include "report/view/table.h"

/* Returns once sampling has started. */
MUST_CHECK struct error *detached_start(const struct device_options *device_options,
					const struct session_options *options);

struct collect_options {
	struct device_options device;
	const char *store; /* or NULL for all the usual places */
	const char *path;
	enum table_format format;
	bool stops, only_lists, keeps, compresses;
};

/* Files leave the device only once all of them are on the host's disk. */
MUST_CHECK struct error *detached_collect(const struct collect_options *options);
