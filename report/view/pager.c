/* Decides on colour, and starts the user's pager. */
#include "report/view/pager.h"

#include <signal.h>
#include <unistd.h>

static bool is_capable_terminal(void)
{
	const char *terminal = getenv("TERM");

	return isatty(STDOUT_FILENO) && terminal && strcmp(terminal, "dumb") != 0;
}

bool colour_is_on(enum colour choice)
{
	const char *refusal = getenv("NO_COLOR");

	if (choice != COLOUR_AUTO)
		return choice == COLOUR_ALWAYS;
	return is_capable_terminal() && !(refusal && *refusal);
}

struct pager pager_open(bool is_wanted)
{
	const char *chosen = getenv("PAGER");
	const char *const shell[] = { "sh", "-c", chosen, NULL }, *const less[] = { "less", NULL };
	struct child_options options = { .argv = chosen ? shell : less, .input = CHILD_PIPE };
	struct pager pager = { .stream = stdout };

	if (!is_wanted || !is_capable_terminal() || (chosen && !*chosen))
		return pager;
	/* Quit if it fits, pass colours, cut long lines, and leave the text on the screen. */
	setenv("LESS", "FRSX", 0);
	AUTO(error) *error = child_start(&options, &pager.child);
	FILE *stream = error ? NULL : fdopen(pager.child.input, "w");
	if (stream) {
		pager.stream = stream;
		pager.child.input = -1;
	}
	return pager;
}

void pager_close(struct pager *pager)
{
	if (pager->stream != stdout)
		fclose(pager->stream);
	if (pager->child.pid) {
		/* Ctrl-C now belongs to the pager, which would otherwise outlive us on the
		 * terminal. */
		signal(SIGINT, SIG_IGN);
		child_wait(&pager->child);
	}
}
