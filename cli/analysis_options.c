/* The words that the shared options accept. */
#include "analysis_options.h"

const char *const cpu_state_names[] = { "apart", "on", "off", "both", NULL };
const char *const colour_names[] = { "auto", "always", "never", NULL };
