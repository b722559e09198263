/*
 * Recording with no host. There are three processes:
 *  - the one that was started waits until sampling runs, and then ends, and the connection with it;
 *  - its child, in a session of its own, stands in for the host and stores what it is sent;
 *  - that one's child is an ordinary recording agent.
 * So a slow disk is to the recorder what a slow link is, and never keeps it from its rings.
 */
#pragma once

#include <stdbool.h>

/*
 * `agent_path` is this program, and `words` a request. Without a host, messages are text on
 * standard error. Returns the exit status, in the first two processes.
 */
int detach_run(const char *agent_path, char **words, bool has_host);
