/*
 * Who the agent is on a device, and what would let it see more there. The agent and `doctor` give
 * the same advice from these facts.
 */
#pragma once

#include "base/memory.h"

#define SETTING_UNKNOWN 99

enum way_to_root {
	ROOT_BY_LOGIN, /* The device has no tool for it. */
	ROOT_BY_SUDO,
	ROOT_BY_DOAS,
	ROOT_BY_DEBUG_SU, /* of Android's userdebug and eng builds */
	ROOT_BY_SU,	  /* of a rooted Android */
	WAYS_TO_ROOT
};

/* As the agent prints them. */
extern const char *const way_to_root_names[WAYS_TO_ROOT];

struct standing {
	bool is_root, is_android;
	enum way_to_root way_to_root;
	/* Android's SELinux policy hides kptr_restrict from all but root. */
	long paranoid, kptr_restrict;
};

/* The caller frees each of these texts. */

/* How to run the agent as root. */
NEVER_NULL char *standing_root_remedy(const struct standing *standing);
/* How to be allowed the perf events that an ordinary user may have at this level of paranoia. */
NEVER_NULL char *standing_events_remedy(const struct standing *standing, int paranoid);
/* How to get addresses from /proc/kallsyms. */
NEVER_NULL char *standing_addresses_remedy(const struct standing *standing);

/* " (perf_event_paranoid is 2)", or "" if that is unknown or is not what refuses. */
NEVER_NULL char *standing_events_cause(const struct standing *standing, int paranoid);
/* The same for kptr_restrict. */
NEVER_NULL char *standing_addresses_cause(const struct standing *standing);
