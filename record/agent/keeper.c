/* Waits for the command or for the agent's end, and then ends what is left. */
#include "keeper.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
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

static void wait_for_agent(pid_t pid, int agent)
{
	struct pollfd polled = { .fd = agent, .events = POLLIN };
	sigset_t blocked, while_waiting;
	int status;

	sigfillset(&blocked);
	sigdelset(&blocked, SIGTSTP);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	while_waiting = blocked;
	sigdelset(&while_waiting, SIGCHLD);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = interrupt_wait }, NULL);
	do {
		for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
			uint32_t code = WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status)
							    : WEXITSTATUS(status);

			if (ended == pid)
				send(agent, &code, sizeof(code), MSG_NOSIGNAL);
		}
	} while (ppoll(&polled, 1, NULL, &while_waiting) < 0 && errno == EINTR);
}

static bool has_children(void)
{
	pid_t ended;

	while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
		;
	return ended == 0;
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
	wait_for_agent(pid, agent);
	for (uint64_t start_ns = monotonic_ns(), waited_ns = 0;
	     has_children() && waited_ns < GIVE_UP_NS; waited_ns = monotonic_ns() - start_ns) {
		signal_children(&asked, waited_ns > GRACE_NS);
		poll(NULL, 0, PAUSE_MS);
	}
}
