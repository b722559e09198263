/* The actions of `perfrig symfs`, which join the store to devices and profiles. */
#pragma once

#include "base/vector.h"
#include "record/device/device.h"
#include "report/view/table.h"

struct symfs_request {
	const char *directory, *vmlinux;
	string_list sources, programs, recordings;
	struct device_options device;
	enum table_format format;
};

MUST_CHECK struct error *symfs_run_create(const struct symfs_request *request);
MUST_CHECK struct error *symfs_run_clean(const struct symfs_request *request);
MUST_CHECK struct error *symfs_run_prune(const struct symfs_request *request);
MUST_CHECK struct error *symfs_run_status(const struct symfs_request *request);
