/* Counts the signals that ask to stop. */
#include "record/session/stop_signals.h"

#include <signal.h>

#include "base/common.h"

static volatile sig_atomic_t caught;

static void count_signal(int number UNUSED)
{
	caught++;
}

void stop_signals_catch(void)
{
	struct sigaction action = { .sa_handler = count_signal, .sa_flags = SA_RESTART }, hangup;

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
}

unsigned int stop_signals_count(void)
{
	return caught;
}
