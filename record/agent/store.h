/*
 * The private directories in which detached recordings lie.
 *
 * A recording has a file ID.running, which holds its command line, and a file ID-N.perfrig for each
 * capture. Its agent locks each file for as long as it writes it. Since a lock dies with its
 * process, a crash or a reboot leaves nothing that seems to run.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"
#include "perfdata/wire/stored.h"

#define STORE_RUNNING_EXTENSION ".running"

/* All zeros is none. */
struct store {
	char *path;
	int fd;
	enum store_medium medium;
	bool has_no_owners; /* as on FAT */
};

typedef VECTOR(struct store_entry) store_entries;

/* Makes or opens the store in `place`. For NULL, it prefers a usual place that outlasts a reboot.
 */
MUST_CHECK struct error *store_create(const char *place, struct store *store);
void store_release(struct store *store);

struct store_use {
	uint64_t bytes;
	uint32_t last_serial;
};

struct store_use store_measure(const struct store *store);
/* Makes a new, locked file. Until something is written to it, it is not listed. */
MUST_CHECK struct error *store_add_file(const struct store *store, const char *name, int *fd);

/* What is in the store in `place`, or for NULL in all the usual places. It creates nothing. */
MUST_CHECK struct error *store_list(const char *place, struct arena *storage,
				    store_entries *entries);
