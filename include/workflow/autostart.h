/* The files that make a root file system record its own boot. */
#pragma once

#include "record/session/session.h"

enum init_system {
	INIT_SCRIPT, /* BusyBox's, as in Buildroot */
	INIT_SYSTEMD,
	INIT_NONE,
};

extern const char *const init_system_names[]; /* NULL-terminated */

struct autostart_options {
	const char *root;
	const char *arch, *agent_path; /* one of them */
	enum init_system init;
};

MUST_CHECK struct error *autostart_write(const struct autostart_options *options,
					 const struct session_options *recording);
