/*
 * A workload whose delays are known. It makes 100 calls of getppid, handles 3 signals, and sleeps
 * in 20 intervals called "step": one of 80 ms, and the others of 2 ms. It prints the start and
 * length of the long one by its own clock. With "hog", it then wakes a thread called "victim", and
 * keeps their CPU for 60 ms at a real-time priority.
 */
#include <perfrig/marker.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_MS 1000000LL

static int doorbell[2];

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}

static void ignore(int signal_number)
{
	(void)signal_number;
}

static void step(long length_ms)
{
	perfrig_mark_begin("step");
	nanosleep(&(struct timespec){ .tv_nsec = length_ms * NS_PER_MS }, NULL);
	perfrig_mark_end("step");
}

static void *wait_for_bell(void *unused)
{
	char ring;

	prctl(PR_SET_NAME, "victim");
	if (read(doorbell[0], &ring, 1) != 1)
		abort();
	return unused;
}

static void starve_victim(void)
{
	pthread_t victim;
	cpu_set_t first_cpu;

	CPU_ZERO(&first_cpu);
	CPU_SET(0, &first_cpu);
	if (sched_setaffinity(0, sizeof(first_cpu), &first_cpu) || pipe(doorbell) ||
	    pthread_create(&victim, NULL, wait_for_bell, NULL))
		abort();
	sleep(1);
	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 }) ||
	    write(doorbell[1], "", 1) != 1)
		abort();
	for (long long end_ns = now_ns() + 60 * NS_PER_MS; now_ns() < end_ns;)
		;
	pthread_join(victim, NULL);
}

int main(int argc, char **argv)
{
	(void)argv;
	signal(SIGUSR1, ignore);
	for (int i = 0; i < 100; i++)
		getppid();
	for (int i = 0; i < 3; i++)
		raise(SIGUSR1);
	for (int i = 0; i < 19; i++)
		step(2);

	long long start_ns = now_ns();

	step(80);
	printf("%lld %lld\n", start_ns, now_ns() - start_ns);
	if (argc > 1)
		starve_victim();
	return 0;
}
