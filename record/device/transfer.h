/* Exact copies of files, to and from a device. */
#pragma once

#include "script.h"

struct upload {
	const char *host_path;
	struct bytes contents;
	const char *directory, *name; /* on the device; the directory is created if need be */
	const char *mode;	      /* for chmod */
	const char *wrapper;	      /* as for a script */
	bool has_pty;
	/* Shell text that must succeed on the copy, "$t", before it goes in place in "$1". */
	const char *check;
};

/* The file appears whole or not at all. If `check` fails, the error's errnum is ENOEXEC. */
MUST_CHECK struct error *transfer_push(const struct transport *transport,
				       const struct upload *upload);

/* The error's errnum is ENOENT for a missing file, and EACCES for one that may not be read. */
MUST_CHECK struct error *transfer_pull(const struct transport *transport, const char *wrapper,
				       const char *device_path, const char *host_path);

/* Replaces `name` in the directory with a symbolic link to its file `target`. */
MUST_CHECK struct error *transfer_link(const struct transport *transport, const char *directory,
				       const char *name, const char *target);
