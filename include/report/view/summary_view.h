/* Prints a summary on one screen. */
#pragma once

#include <stdio.h>

#include "report/query/summary.h"
#include "symfs/symbols/source_files.h"

#define SUMMARY_LINES 60
#define SUMMARY_COLUMNS 100

struct summary_style {
	struct source_files *sources; /* for the text of the hottest lines */
	bool suggests_make;	      /* It names make targets as the next steps, not commands. */
	bool needs_input_flags;	      /* The commands need the -i or --symfs that this one had. */
};

void summary_view_print(FILE *stream, const struct summary *summary,
			const struct summary_style *style);
