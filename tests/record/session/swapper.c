/*
 * swapper STEP...: a workload whose right names and number of page faults are known. It loads
 * idle.so and busy.so, from the current directory, at one address. The code in idle.so never runs,
 * so a sample in `never_runs` has a wrong name. At the end it prints its page faults.
 *
 * churn=N	loads and unloads idle.so
 * load, unload	busy.so
 * touch=N	page faults in busy.so
 * own=N	page faults in the program itself
 * spin=N	thousands of turns of a loop in busy.so
 * switch=N	short sleeps
 * hog		takes memory until it is killed
 * stop, go	stops or continues the agent that started it
 * renice	gives that agent the lowest priority
 * pause	stops itself
 * mark		creates the file `marked`
 * repeat=N	does the steps after it that often; 0 is for ever
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
	PAGE = 4096,
	BATCH = 64
};

typedef void work(volatile char *pages, size_t page_count, long spins);

static void *busy;
static work *runs;

static void *load(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);

	if (!library)
		errx(1, "%s", dlerror());
	return library;
}

__attribute__((noinline)) static void own_work(volatile char *pages, size_t page_count, long spins)
{
	for (size_t i = 0; i < page_count; i++)
		pages[i * PAGE] = (char)spins;
}

static char *take_pages(void)
{
	char *pages = mmap(NULL, (size_t)BATCH * PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "no memory");
	return pages;
}

static void fault(work *function, long count)
{
	static char *pages;

	pages = pages ?: take_pages();
	for (; count > 0; count -= BATCH) {
		function(pages, count < BATCH ? count : BATCH, 0);
		madvise(pages, (size_t)BATCH * PAGE, MADV_DONTNEED);
	}
}

/* The agent is the parent of our parent, the keeper. No other process is ever signalled. */
static pid_t find_agent(void)
{
	pid_t pid = getppid();

	for (int generation = 0; generation < 2; generation++) {
		char path[64], line[256] = "";

		snprintf(path, sizeof(path), "/proc/%d/stat", pid);
		int fd = open(path, O_RDONLY);

		if (read(fd, line, sizeof(line) - 1) < 0 || !strstr(line, "(perfrig-"))
			errx(1, "no agent started this");
		close(fd);
		if (generation == 0)
			pid = (pid_t)strtol(strrchr(line, ')') + strlen(") S "), NULL, 10);
	}
	return pid;
}

static int is(const char *step, const char *name)
{
	return strcspn(step, "=") == strlen(name) && strncmp(step, name, strlen(name)) == 0;
}

static long count_of(const char *step)
{
	return strchr(step, '=') ? strtol(strchr(step, '=') + 1, NULL, 10) : 0;
}

static void take_step(const char *step)
{
	long count = count_of(step);

	if (is(step, "churn")) {
		while (count--)
			dlclose(load("./idle.so"));
	} else if (is(step, "load")) {
		busy = load("./busy.so");
		runs = (work *)dlsym(busy, "runs");
	} else if (is(step, "unload") && busy) {
		dlclose(busy);
	} else if (is(step, "touch") && runs) {
		fault(runs, count);
	} else if (is(step, "own")) {
		fault(own_work, count);
	} else if (is(step, "spin") && runs) {
		runs(NULL, 0, count * 1000);
	} else if (is(step, "switch")) {
		while (count--)
			usleep(1);
	} else if (is(step, "hog")) {
		for (;;)
			own_work(take_pages(), BATCH, 1);
	} else if (is(step, "stop") || is(step, "go")) {
		kill(find_agent(), is(step, "go") ? SIGCONT : SIGSTOP);
	} else if (is(step, "renice")) {
		setpriority(PRIO_PROCESS, find_agent(), 19);
	} else if (is(step, "pause")) {
		raise(SIGSTOP);
	} else if (is(step, "mark")) {
		close(creat("marked", 0600));
	} else {
		errx(2, "cannot do '%s'", step);
	}
}

static void take_steps(char **steps)
{
	for (; *steps && !is(*steps, "repeat"); steps++)
		take_step(*steps);
	for (long done = 0; *steps && (done < count_of(*steps) || !count_of(*steps)); done++)
		take_steps(steps + 1);
}

int main(int argc, char **argv)
{
	struct rusage usage;

	take_steps(argv + (argc > 0));
	getrusage(RUSAGE_SELF, &usage);
	printf("%ld\n", usage.ru_minflt + usage.ru_majflt);
	return 0;
}
