/*
 * Go runs its allocator's slow paths, its collector and C code on the thread's own stack. Only that
 * stack is copied then, so the goroutine's frames can come from the kernel's chain alone.
 */
#include "go_walk.h"

enum step_result go_step_over_switch(const struct walk *walk, struct frame_state *callee,
				     struct frame_state *caller)
{
	/* A rule holds only if the stack was not changed. Else it reads what another call left. */
	bool is_on_same_stack =
		step_by_rules(walk, callee, caller) == STEP_DONE &&
		walk_judge_link(walk, caller->place.site, callee->place.site) == LINK_SHOWN;

	return is_on_same_stack ? STEP_DONE : STEP_PAST_COPY;
}

size_t go_find_rest_of_chain(const struct walk *walk, const struct frame_state *frame)
{
	const frame_list *frames = walk->frames;
	unsigned int frame_pointer = architecture_frame_pointer(walk->architecture);
	size_t leaf = 0, at = 1;
	bool is_last_in_chain = false;

	if (architecture_has_foreign_records(walk->architecture))
		return walk->chain_length;
	while (frames->items[leaf].flags & FRAME_KERNEL)
		leaf++;
	/* The chain has those of our frames whose callees keep a record, in the same order. */
	for (size_t i = leaf + 1; i < frames->count && at < walk->chain_length; i++) {
		is_last_in_chain = walk_find_caller(walk, walk->chain[at]).runtime_addr ==
				   frames->items[i].runtime_addr;
		at += is_last_in_chain;
	}
	bool has_kept_pointer =
		registers_have(&frame->registers, frame_pointer) &&
		frame->registers.values[frame_pointer] == walk->registers.values[frame_pointer];

	return is_last_in_chain || (at == 1 && has_kept_pointer) ? at : walk->chain_length;
}
