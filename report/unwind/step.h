/* The ways to get from one frame of a stack copy to the next. */
#pragma once

#include "walk.h"

#define MAX_SIGNAL_FRAME_SIZE 65536

struct frame_state {
	struct registers registers;
	struct caller place;
	/* After a step without a rule, the stack pointer may be only the least that it can be. */
	bool has_exact_stack_pointer;
	bool is_interrupted; /* by the sample or a signal; else it has made a call */
	bool is_guessed;
};

static inline uint64_t frame_stack_pointer(const struct walk *walk, const struct frame_state *frame)
{
	return frame->registers.values[walk->architecture->stack_pointer];
}

/* Tries each method's rule in turn, until one leads to a believable caller. */
enum step_result step_by_rules(const struct walk *walk, struct frame_state *callee,
			       struct frame_state *caller);
/* Takes the step that the frame's table gives, if the code has ruled it out. */
bool step_by_doubted_table(const struct walk *walk, struct frame_state *callee,
			   struct frame_state *caller);
/* For a trampoline in code that the kernel supplies and the host lacks. */
bool step_over_unseen_signal(const struct walk *walk, struct frame_state *callee,
			     struct frame_state *caller);
/* The link register, a frame pointer or a scan. */
bool step_without_rules(const struct walk *walk, struct frame_state *callee,
			struct frame_state *caller);
/* For a leaf whose caller is in a link register that is unknown: finds that caller's caller. */
bool step_over_lost_caller(const struct walk *walk, const struct frame_state *leaf,
			   struct frame_state *caller);
