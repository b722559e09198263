/* Waits for the command or for the agent's end, and then ends what is left. */
#include "keeper.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "proc.h"

#define GRACE_NS (2 * NS_PER_SECOND)
#define GIVE_UP_NS (2 * GRACE_NS)

enum {
	SET_CHILD_SUBREAPER = 36, /* missing from old headers */
	STATUS_SIGNALLED = 128,
	PAUSE_MS = 10,
};

void keeper_adopt_orphans(void)
{
	prctl(SET_CHILD_SUBREAPER, 1);
	signal(SIGCHLD, SIG_DFL);
}

static void interrupt_wait(int number UNUSED)
{
}

static uint64_t ns_of(struct timeval time)
{
	return time.tv_sec * NS_PER_SECOND + time.tv_usec * UINT64_C(1000);
}

/* Waits for the children that have ended, and tells the agent if the command is one. */
static bool has_children(pid_t command, int agent)
{
	struct command_ending ending = { 0 };
	bool has_command_ended = false;
	pid_t ended;
	struct rusage usage;
	int status;

	while ((ended = wait4(-1, &status, WNOHANG, &usage)) > 0) {
		if (ended != command)
			continue;
		has_command_ended = true;
		ending.user_ns = ns_of(usage.ru_utime);
		ending.system_ns = ns_of(usage.ru_stime);
		ending.status = WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status)
						    : WEXITSTATUS(status);
	}
	ending.has_survivors = ended == 0;
	if (has_command_ended)
		send(agent, &ending, sizeof(ending), MSG_NOSIGNAL);
	return ended == 0;
}

static void wait_for_agent_or_children(pid_t pid, int agent)
{
	struct pollfd polled = { .fd = agent, .events = POLLIN };
	sigset_t blocked, while_waiting;

	sigfillset(&blocked);
	sigdelset(&blocked, SIGTSTP);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	while_waiting = blocked;
	sigdelset(&while_waiting, SIGCHLD);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = interrupt_wait }, NULL);
	while (has_children(pid, agent) && ppoll(&polled, 1, NULL, &while_waiting) < 0 &&
	       errno == EINTR)
		;
}

/* A child that has not been waited for keeps its pid, so no stranger can be hit. */
static void signal_children(id_list *already_asked, bool is_out_of_grace)
{
	AUTO_FREE id_list pids = { 0 };
	struct task_stat task;

	proc_list_ids(&pids, "/proc");
	vector_for_each (pid, &pids) {
		if (!proc_read_task(*pid, *pid, &task) || task.parent_pid != (uint32_t)getpid() ||
		    (!is_out_of_grace && id_list_contains(already_asked, *pid)))
			continue;
		bool leads_group = getpgid((pid_t)*pid) == (pid_t)*pid;

		kill(leads_group ? -(pid_t)*pid : (pid_t)*pid, is_out_of_grace ? SIGKILL : SIGTERM);
		vector_push(already_asked, *pid);
	}
}

void keeper_run(pid_t pid, int agent)
{
	AUTO_FREE id_list asked = { 0 };

	send(agent, &pid, sizeof(pid), MSG_NOSIGNAL);
	wait_for_agent_or_children(pid, agent);
	/* How the command takes our own signals is no news. */
	for (uint64_t start_ns = monotonic_ns(), waited_ns = 0;
	     has_children(0, agent) && waited_ns < GIVE_UP_NS;
	     waited_ns = monotonic_ns() - start_ns) {
		signal_children(&asked, waited_ns > GRACE_NS);
		poll(NULL, 0, PAUSE_MS);
	}
}
