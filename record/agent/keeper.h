/* The process between the agent and its command. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* What the agent hears when the command ends. The keeper ends once all that it started have too. */
struct command_ending {
	uint32_t status;
	uint32_t has_survivors;	     /* as when it became a daemon */
	uint64_t user_ns, system_ns; /* with the children that it waited for */
};

/* Makes this process the parent of whatever its descendants leave behind. */
void keeper_adopt_orphans(void);
/*
 * Sends `pid` over the socket `agent`, and later its exit status. When the agent shuts the socket
 * or dies, this ends every descendant and returns.
 */
void keeper_run(pid_t pid, int agent);
