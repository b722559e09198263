/* Forks a child for each CPU, pins it there, and waits a limited time for its answer. */
#include "on_cpus.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

/* By default the kernel takes a CPU from a real-time task once a second. */
#define PATIENCE_NS (2 * NS_PER_SECOND)

struct runner {
	pid_t pid;
	int answer; /* the pipe on which it comes */
};

static struct runner start_job(uint32_t cpu, cpu_job *job, const void *context)
{
	int ends[2];
	cpu_set_t only;

	if (cpu >= CPU_SETSIZE || pipe(ends) != 0)
		return (struct runner){ -1, -1 };
	pid_t pid = fork();

	if (pid == 0) {
		CPU_ZERO(&only);
		CPU_SET(cpu, &only);
		uint8_t result = sched_setaffinity(0, sizeof(only), &only) == 0 ? job(cpu, context)
										: JOB_NOT_RUN;

		_exit(write(ends[1], &result, 1) != 1);
	}
	close(ends[1]);
	return (struct runner){ pid, ends[0] };
}

static enum job_result finish_job(struct runner runner, uint64_t deadline_ns)
{
	struct pollfd polled = { .fd = runner.answer, .events = POLLIN };
	uint64_t now_ns = MIN(monotonic_ns(), deadline_ns);
	uint8_t result = JOB_NOT_RUN;
	cpu_set_t ours;

	if (runner.pid > 0) {
		if (poll(&polled, 1, (int)((deadline_ns - now_ns) / NS_PER_MS)) <= 0 ||
		    read(runner.answer, &result, 1) != 1)
			kill(runner.pid, SIGKILL);
		/* Even to end, it needs a CPU. */
		if (sched_getaffinity(0, sizeof(ours), &ours) == 0)
			sched_setaffinity(runner.pid, sizeof(ours), &ours);
		waitpid(runner.pid, NULL, 0);
	}
	cleanup_close(&runner.answer);
	return result;
}

void on_cpus_run(const id_list *cpus, cpu_job *job, const void *context, enum job_result *results)
{
	AUTO_FREE struct runner *runners = xcalloc(cpus->count, sizeof(*runners));

	for (size_t i = 0; i < cpus->count; i++)
		runners[i] = start_job(cpus->items[i], job, context);
	uint64_t deadline_ns = monotonic_ns() + PATIENCE_NS;

	for (size_t i = 0; i < cpus->count; i++)
		results[i] = finish_job(runners[i], deadline_ns);
}
