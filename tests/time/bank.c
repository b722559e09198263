/*
 * Threads that stop for good: `payer` and `refunder` take two mutexes in opposite orders, `auditor`
 * queues behind them, and the main thread joins. It prints its pid once they are about to.
 *   bank [inherit | nap]    one mutex inherits priority; or the payer only sleeps with its mutex
 */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

static pthread_mutex_t accounts, ledger;
static pthread_barrier_t all_ready;
static volatile int sink;

static KEPT void debit(void)
{
	pthread_mutex_lock(&ledger);
	sink += 1;
}

static KEPT void credit(void)
{
	pthread_mutex_lock(&accounts);
	sink += 2;
}

static KEPT void doze(void)
{
	sleep(1000);
	sink += 3;
}

static KEPT void *pay(void *only_naps)
{
	pthread_setname_np(pthread_self(), "payer");
	pthread_mutex_lock(&accounts);
	pthread_barrier_wait(&all_ready);
	if (only_naps)
		doze();
	debit();
	return NULL;
}

static KEPT void *refund(void *unused)
{
	pthread_setname_np(pthread_self(), "refunder");
	pthread_mutex_lock(&ledger);
	pthread_barrier_wait(&all_ready);
	credit();
	return unused;
}

static KEPT void *audit(void *unused)
{
	pthread_setname_np(pthread_self(), "auditor");
	pthread_barrier_wait(&all_ready);
	credit();
	sink += 4;
	return unused;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	pthread_mutexattr_t kind;
	pthread_t thread;

	pthread_mutexattr_init(&kind);
	if (strcmp(mode, "inherit") == 0)
		pthread_mutexattr_setprotocol(&kind, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&accounts, NULL);
	pthread_mutex_init(&ledger, &kind);
	pthread_barrier_init(&all_ready, NULL, 4);
	pthread_create(&thread, NULL, audit, NULL);
	pthread_create(&thread, NULL, refund, NULL);
	pthread_create(&thread, NULL, pay, strcmp(mode, "nap") == 0 ? &kind : NULL);
	pthread_barrier_wait(&all_ready);
	printf("%d\n", (int)getpid());
	fflush(stdout);
	return pthread_join(thread, NULL);
}
