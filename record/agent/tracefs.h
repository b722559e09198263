/* Finds the kernel's directory of tracepoints, even on a device that has not mounted it. */
#pragma once

/* NULL, with errno set, where this user can have none. It lasts as long as the agent. */
const char *tracefs_events_directory(void);
