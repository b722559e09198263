/*
 * planted CAUSE...: for each cause, a thread named `audio` runs ROUNDS intervals with that name,
 * and the cause makes SLOW_ROUNDS of them late. Decoys compute, sleep and pass a lock all the
 * while. The causes are work, lock, chain, hog, inversion, faults and pipe. hog and inversion need
 * root.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <perfrig/marker.h>

#define OWN_FRAME static __attribute__((noinline))

enum {
	ROUNDS = 24,
	SLOW_ROUNDS = 3,
	USUAL_MS = 4,
	DELAY_MS = 200,
	FAULTING_SIZE = 4 << 20,
	PAGE = 4096,
};

/* The late thread and those that take its CPU share the first one. */
enum {
	LATE_CPU,
	DECOY_CPU
};

static volatile unsigned long sink;
static atomic_bool is_over;
static pthread_mutex_t config_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t index_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t decoy_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t is_ready, lets_hog_in;
static int requests[2], replies[2];

static long long cpu_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static inline __attribute__((always_inline)) void burn(int ms, unsigned long step)
{
	for (long long end_ms = cpu_ms() + ms; cpu_ms() < end_ms;)
		for (int i = 0; i < 100000; i++)
			sink += step;
}

static inline __attribute__((always_inline)) void nap(int ms)
{
	nanosleep(&(struct timespec){ 0, ms * 1000000L }, NULL);
	sink++;
}

/* A priority of 0 is no real-time one. */
static void become(const char *name, int cpu, int priority)
{
	cpu_set_t cpus;

	prctl(PR_SET_NAME, name);
	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	/* A machine with one CPU refuses the second. */
	sched_setaffinity(0, sizeof(cpus), &cpus);
	if (sched_setscheduler(0, priority ? SCHED_FIFO : SCHED_OTHER,
			       &(struct sched_param){ .sched_priority = priority }))
		err(1, "cannot give %s its priority", name);
}

static pthread_t start(void *(*function)(void *))
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, function, NULL))
		errx(1, "cannot start a thread");
	return thread;
}

OWN_FRAME void *decoy_busy(void *unused)
{
	for (become("decoy-busy", DECOY_CPU, 0); !is_over; nap(10)) {
		pthread_mutex_lock(&decoy_lock);
		burn(30, 1);
		pthread_mutex_unlock(&decoy_lock);
	}
	return unused;
}

OWN_FRAME void *decoy_asleep(void *unused)
{
	for (become("decoy-asleep", DECOY_CPU, 0); !is_over; nap(10)) {
		pthread_mutex_lock(&decoy_lock);
		nap(DELAY_MS / 4);
		pthread_mutex_unlock(&decoy_lock);
		nap(DELAY_MS);
	}
	return unused;
}

OWN_FRAME void flush_to_flash(void)
{
	nap(DELAY_MS);
}

OWN_FRAME void *saver(void *unused)
{
	become("saver", LATE_CPU, 0);
	pthread_mutex_lock(&config_lock);
	sem_post(&is_ready);
	flush_to_flash();
	pthread_mutex_unlock(&config_lock);
	return unused;
}

OWN_FRAME void compact_index(void)
{
	burn(DELAY_MS, 2);
}

OWN_FRAME void *indexer(void *unused)
{
	become("indexer", LATE_CPU, 0);
	pthread_mutex_lock(&index_lock);
	sem_post(&is_ready);
	nap(USUAL_MS * 4);
	compact_index();
	pthread_mutex_unlock(&index_lock);
	return unused;
}

OWN_FRAME void look_up(void)
{
	pthread_mutex_lock(&index_lock);
	pthread_mutex_unlock(&index_lock);
	sink++;
}

OWN_FRAME void *loader(void *unused)
{
	become("loader", LATE_CPU, 0);
	pthread_mutex_lock(&config_lock);
	sem_post(&is_ready);
	look_up();
	pthread_mutex_unlock(&config_lock);
	return unused;
}

OWN_FRAME void spin_motor(void)
{
	burn(DELAY_MS, 3);
}

OWN_FRAME void *hog(void *unused)
{
	become("hog", LATE_CPU, 20);
	sem_post(&is_ready);
	sem_wait(&lets_hog_in);
	spin_motor();
	return unused;
}

OWN_FRAME void write_log(void)
{
	burn(USUAL_MS * 4, 4);
}

OWN_FRAME void *logger(void *unused)
{
	become("logger", LATE_CPU, 10);
	pthread_mutex_lock(&config_lock);
	sem_post(&is_ready);
	write_log();
	pthread_mutex_unlock(&config_lock);
	return unused;
}

OWN_FRAME void fetch_block(bool is_slow)
{
	if (is_slow)
		nap(DELAY_MS);
}

/* It is another process. */
OWN_FRAME void producer(void)
{
	bool is_slow;

	become("producer", LATE_CPU, 0);
	close(requests[1]);
	while (read(requests[0], &is_slow, 1) == 1) {
		fetch_block(is_slow);
		if (write(replies[1], &is_slow, 1) != 1)
			break;
	}
	_exit(0);
}

OWN_FRAME void read_block(bool is_slow)
{
	if (write(requests[1], &is_slow, 1) != 1 || read(replies[0], &is_slow, 1) != 1)
		err(1, "lost the producer");
}

OWN_FRAME void read_config(void)
{
	pthread_mutex_lock(&config_lock);
	pthread_mutex_unlock(&config_lock);
	sink++;
}

OWN_FRAME void rebuild_filter(void)
{
	burn(DELAY_MS, 5);
}

OWN_FRAME void touch_pages(void)
{
	volatile char *pages = mmap(NULL, FAULTING_SIZE, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "cannot map pages");
	madvise((void *)pages, FAULTING_SIZE, MADV_NOHUGEPAGE);
	for (long long end_ms = cpu_ms() + DELAY_MS; cpu_ms() < end_ms;) {
		for (size_t at = 0; at < FAULTING_SIZE; at += PAGE)
			pages[at] = 1;
		madvise((void *)pages, FAULTING_SIZE, MADV_DONTNEED);
	}
	munmap((void *)pages, FAULTING_SIZE);
}

OWN_FRAME void mix(void)
{
	burn(USUAL_MS, 6);
}

static bool is(const char *cause, const char *name)
{
	return strcmp(cause, name) == 0;
}

OWN_FRAME void callback(const char *cause, bool is_slow)
{
	perfrig_mark_begin(cause);
	if (is_slow && (is(cause, "hog") || is(cause, "inversion")))
		sem_post(&lets_hog_in);
	read_config();
	if (is(cause, "pipe"))
		read_block(is_slow);
	if (is_slow && is(cause, "work"))
		rebuild_filter();
	if (is_slow && is(cause, "faults"))
		touch_pages();
	mix();
	perfrig_mark_end(cause);
}

static void run_slow_round(const char *cause)
{
	static const struct {
		const char *cause;
		void *(*function)(void *);
	} cast[] = { { "lock", saver }, { "chain", indexer }, { "chain", loader },
		     { "hog", hog },	{ "inversion", hog }, { "inversion", logger } };
	pthread_t threads[2];
	size_t count = 0;

	for (size_t i = 0; i < sizeof(cast) / sizeof(*cast); i++) {
		if (is(cause, cast[i].cause)) {
			threads[count++] = start(cast[i].function);
			sem_wait(&is_ready);
		}
	}
	callback(cause, true);
	while (count)
		pthread_join(threads[--count], NULL);
}

int main(int argc, char **argv)
{
	if (pipe(requests) || pipe(replies) || sem_init(&is_ready, 0, 0) ||
	    sem_init(&lets_hog_in, 0, 0))
		err(1, "cannot start");
	pid_t child = fork();

	if (child == 0)
		producer();
	pthread_t busy = start(decoy_busy), asleep = start(decoy_asleep);

	for (int i = 1; i < argc; i++) {
		become("audio", LATE_CPU, is(argv[i], "inversion") ? 30 : 0);
		for (int round = 1; round <= ROUNDS; round++, nap(USUAL_MS)) {
			if (round % (ROUNDS / SLOW_ROUNDS) == 0)
				run_slow_round(argv[i]);
			else
				callback(argv[i], false);
		}
	}
	is_over = true;
	close(requests[1]);
	pthread_join(busy, NULL);
	pthread_join(asleep, NULL);
	return waitpid(child, NULL, 0) != child;
}
