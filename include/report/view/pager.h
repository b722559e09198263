/* Standard output, through the user's pager when it is a terminal. */
#pragma once

#include <stdio.h>

#include "base/child.h"

struct pager {
	FILE *stream;
	struct child child;
};

/* Where no pager is wanted or none can start, the stream is standard output itself. */
struct pager pager_open(bool is_wanted);
/* Waits until the user leaves the pager. */
void pager_close(struct pager *pager);
#define AUTO_PAGER CLEANUP(pager_close) struct pager

enum colour {
	COLOUR_AUTO, /* on a terminal, unless NO_COLOR is set */
	COLOUR_ALWAYS,
	COLOUR_NEVER,
};

bool colour_is_on(enum colour choice);
