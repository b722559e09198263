/*
 * churn PROCESSES MARKERS: runs /bin/true that often, and sends that many markers meanwhile.
 * churn frames: keeps a core busy for ever, in 60 marked intervals a second.
 */
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>

#include <perfrig/marker.h>

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void draw_frame(void)
{
	perfrig_mark_begin("frame");
	for (long long end_ns = now_ns() + 1000000000 / 60; now_ns() < end_ns;)
		;
	perfrig_mark_end("frame");
}

int main(int argc, char **argv)
{
	char *words[] = { "/bin/true", NULL };
	pid_t pid;

	if (argc < 3)
		for (;;)
			draw_frame();
	long long processes = strtoll(argv[1], NULL, 10), markers = strtoll(argv[2], NULL, 10);

	for (long long i = 1, sent = 0; i <= processes; i++) {
		if (posix_spawn(&pid, words[0], NULL, NULL, words, words + 1) || wait(NULL) != pid)
			return 1;
		for (; sent < markers * i / processes; sent += 2) {
			perfrig_mark_begin("frame");
			perfrig_mark_end("frame");
		}
	}
	return 0;
}
