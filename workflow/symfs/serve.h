/* Giving a symfs all that one recording needs, from its own builds or from the device. */
#pragma once

#include "record/device/device.h"
#include "symfs/store/store.h"

/* A device that is connected to on first use, and tried only once. */
struct lazy_device {
	const struct device_options *options;
	struct device *device;
	struct error *failure;
};

struct device *lazy_device_reach(struct lazy_device *lazy);
void lazy_device_release(struct lazy_device *lazy);

/* Fits symfs_puller.pull, with a struct device as its context. */
MUST_CHECK struct error *symfs_pull_from_device(void *device, const char *device_path,
						const char *host_path);

/* A file that cannot be had is a warning; a device that is needed and cannot be reached fails. */
MUST_CHECK struct error *symfs_serve_recording(struct symfs_store *store,
					       const char *recording_path,
					       struct lazy_device *lazy);
