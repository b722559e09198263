/* large_frames KILOBYTES [thread]: spins for 0.6 s below frames of that size together. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KEPT __attribute__((noinline))
#define FRAME_SIZE 4000

static KEPT void spin(void)
{
	while (clock() < CLOCKS_PER_SEC * 6 / 10)
		for (int i = 0; i < 1000000; i++)
			__asm__ volatile("");
}

static KEPT void descend(long kilobytes)
{
	char frame[FRAME_SIZE];

	memset(frame, 1, sizeof(frame));
	if (kilobytes > 4)
		descend(kilobytes - 4);
	else
		spin();
	__asm__ volatile("" : : "r"(frame) : "memory");
}

static KEPT void *outer(void *kilobytes)
{
	descend(strtol(kilobytes, NULL, 10));
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc == 2)
		return outer(argv[1]) != NULL;
	return pthread_create(&thread, NULL, outer, argv[1]) || pthread_join(thread, NULL);
}
