/*
 * rally SWITCHES: two threads on one CPU pass a byte to and fro, which takes two switches. Each
 * hundred passes are an interval named `volley`, and in a few volleys the partner dawdles.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <perfrig/marker.h>

enum {
	PASSES_PER_VOLLEY = 100,
	VOLLEYS_PER_DAWDLE = 500,
	DAWDLE_US = 500000,
	REST_US = 200, /* between volleys, so that the recorder keeps up */
};

static int serves[2], returns[2];

static __attribute__((noinline)) void dawdle(void)
{
	if (usleep(DAWDLE_US))
		err(1, "cannot sleep");
}

static void *partner(void *unused)
{
	char is_slow;

	prctl(PR_SET_NAME, "partner");
	while (read(serves[0], &is_slow, 1) == 1) {
		if (is_slow)
			dawdle();
		if (write(returns[1], &is_slow, 1) != 1)
			break;
	}
	return unused;
}

static __attribute__((noinline)) void pass(char is_slow)
{
	if (write(serves[1], &is_slow, 1) != 1 || read(returns[0], &is_slow, 1) != 1)
		err(1, "lost the partner");
}

int main(int argc, char **argv)
{
	long volleys = (argc > 1 ? strtol(argv[1], NULL, 10) : 0) / 2 / PASSES_PER_VOLLEY;
	pthread_t thread;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus) || pipe(serves) || pipe(returns) ||
	    pthread_create(&thread, NULL, partner, NULL))
		err(1, "cannot start");
	for (long volley = 1; volley <= volleys; volley++, usleep(REST_US)) {
		perfrig_mark_begin("volley");
		for (int i = 0; i < PASSES_PER_VOLLEY; i++)
			pass(i == 0 && volley % VOLLEYS_PER_DAWDLE == 0);
		perfrig_mark_end("volley");
	}
	close(serves[1]);
	return pthread_join(thread, NULL);
}
