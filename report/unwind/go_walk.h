/* Follows a Go program from the thread's system stack back to the goroutine that it works for. */
#pragma once

#include "step.h"

/* As step_by_rules, for a frame whose role is GO_SWITCH. */
enum step_result go_step_over_switch(const struct walk *walk, struct frame_state *callee,
				     struct frame_state *caller);

/*
 * The entry of the kernel's chain that has the caller of the outermost frame so far, which is
 * `frame`. It is the chain's length if the chain does not go through that frame.
 */
size_t go_find_rest_of_chain(const struct walk *walk, const struct frame_state *frame);
