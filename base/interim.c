/* Keeps the list of half-made files, for a handler of the signals that ask a process to end. */
#include "base/interim.h"

#include <signal.h>
#include <unistd.h>

#include "base/vector.h"

static const int endings[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
static string_list paths;

static void remove_and_end(int number)
{
	vector_for_each (path, &paths)
		unlink(*path);
	signal(number, SIG_DFL);
	raise(number);
}

static void replace_handler(void (*old)(int), void (*new)(int))
{
	struct sigaction action;

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler == old)
			signal(endings[i], new);
}

/* The handler must not see the list while it changes. Gives the mask to restore. */
static sigset_t block_signals(void)
{
	sigset_t all, before;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	return before;
}

void interim_watch(const char *path)
{
	sigset_t before = block_signals();

	vector_push(&paths, path);
	replace_handler(SIG_DFL, remove_and_end);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

void interim_forget(const char *path)
{
	sigset_t before = block_signals();

	for (size_t i = paths.count; i--;)
		if (paths.items[i] == path)
			paths.items[i] = paths.items[--paths.count];
	if (!paths.count) {
		vector_release(&paths);
		replace_handler(remove_and_end, SIG_DFL);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
}
