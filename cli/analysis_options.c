/* The words that the shared options accept. */
#include "analysis_options.h"

const char *const cpu_state_names[] = { "apart", "on", "off", "both", NULL };
const char *const colour_names[] = { "auto", "always", "never", NULL };
const char *const unnamed_names[] = {
	[UNNAMED_BY_FUNCTION] = "function",
	[UNNAMED_BY_ADDRESS] = "address",
	[UNNAMED_BY_LIBRARY] = "library",
	NULL,
};
