/* The verdict of `diff --fail-above`. */
#pragma once

#include "workflow/diff.h"

/* Fails with ERROR_GATE if a function grew too much, and says why if it cannot judge. */
MUST_CHECK struct error *diff_gate_apply(const struct diff *diff,
					 const struct comparison *comparison);
