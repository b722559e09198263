/* For a second, leaks memory in `remember`, while `render` frees all that it takes. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	SCRATCH_SIZE = 512,
	LEAK_SIZE = 32 << 10,
	ROUNDS = 1000,
};

static void *volatile last;

static __attribute__((noinline)) void render(void)
{
	last = memset(malloc(SCRATCH_SIZE), 1, SCRATCH_SIZE);
	free(last);
}

static __attribute__((noinline)) void remember(void)
{
	last = memset(malloc(LEAK_SIZE), 2, LEAK_SIZE);
}

int main(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		render();
		remember();
		usleep(1000);
	}
	return 0;
}
