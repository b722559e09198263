/* The command line of the agent. */
#pragma once

#include "base/arena.h"
#include "record/session/session.h"

/*
 * Makes the agent's NULL-terminated arguments, which borrow from the options and `storage`.
 * `command_fds` is NULL, or the three descriptors that the command takes as its standard streams.
 */
void agent_arguments_build(const struct device *device, const struct session_options *options,
			   const int *command_fds, struct arena *storage, string_list *arguments);
