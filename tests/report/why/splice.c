/*
 * splice AGENT_PID: loses the end of one interval and the start of the next, which then look like
 * one of a second. It does so by stopping the agent until the queue of markers is full.
 */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include <perfrig/marker.h>

static void run_intervals(void)
{
	for (int i = 0; i < 10; i++) {
		perfrig_mark_begin("step");
		usleep(20000);
		perfrig_mark_end("step");
	}
}

int main(int argc, char **argv)
{
	pid_t agent = argc == 2 ? (pid_t)strtol(argv[1], NULL, 10) : 0;

	if (agent <= 1)
		return 2;
	run_intervals();
	perfrig_mark_begin("step");
	kill(agent, SIGSTOP);
	for (int i = 0; i < 20000; i++)
		perfrig_mark("filler");
	perfrig_mark_end("step");
	sleep(1);
	perfrig_mark_begin("step");
	kill(agent, SIGCONT);
	usleep(500000);
	perfrig_mark_end("step");
	run_intervals();
	return 0;
}
