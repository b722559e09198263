/*
 * The command that is started for a recording. Its parent is a keeper process, which ends it and
 * all that it started once the agent has gone, however the agent went.
 */
#pragma once

#include <sys/types.h>

#include "keeper.h"
#include "link.h"
#include "perfdata/wire/request.h"

/* All zeros is no command. */
struct command {
	const char *name;
	pid_t keeper_pid, pid;
	int keeper;		/* brings the pid and then how it ended */
	int gate;		/* a byte lets it run; why exec failed comes back */
	int outputs[2];		/* -1 where the command has the host's own streams */
	bool waits_for_daemons; /* Only with a time limit, since a daemon may never end. */
	bool has_ended;		/* with all that is waited for */
	bool has_ending;
	struct command_ending ending;
};

/* Makes the process, which waits. Call it before opening anything that it should not inherit. */
MUST_CHECK struct error *command_prepare(struct command *command, const struct request *request);
MUST_CHECK struct error *command_run(struct command *command);
void command_add_to_poll(const struct command *command, poll_list *polled);
/* Passes on its output, and notices its end. */
void command_service(struct command *command);
/* Ends whatever still runs, and passes on its last output. */
void command_finish(struct command *command);
