/* Unwinds the stubs that `python -X perf` generates, one for each Python function. */
#pragma once

#include "step.h"

/* For the outermost frame so far, which is in generated code. Fails unless it is such a stub. */
bool python_trampoline_find_rule(const struct walk *walk, const struct frame_state *frame,
				 struct unwind_rule *rule);
