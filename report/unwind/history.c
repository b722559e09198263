/* Keeps the calls that complete stacks showed, by their place in the stack. */
#include "history.h"

#define MAX_SEEN_CALLS 200000

void history_note(const struct walk *walk, const struct frame_state *callee,
		  const struct frame_state *caller)
{
	struct history *history = walk->history;
	const struct site *site = callee->place.site;

	if (callee->is_interrupted || caller->is_interrupted || walk->guessed ||
	    !code_image_can_count_callers(site->binary))
		return;
	if (history->calls.count == MAX_SEEN_CALLS)
		history_release(history);
	struct hash_entry *row =
		hash_map_get(&history->rows, frame_stack_pointer(walk, callee), (uintptr_t)site);

	if (!row->number) {
		row->number = history->calls.count + 1;
		vector_extend_to(&history->calls, row->number);
	}
	struct seen_call *call = &history->calls.items[row->number - 1];

	if (call->tid != walk->tid || !call->caller.site)
		*call = (struct seen_call){ walk->tid, false, frame_stack_pointer(walk, caller),
					    caller->place };
	else if (call->caller.runtime_addr != caller->place.runtime_addr ||
		 call->caller_stack_pointer != frame_stack_pointer(walk, caller))
		call->is_ambiguous = true;
}

static bool is_only_caller(const struct walk *walk, struct site *caller, struct site *callee)
{
	/* Start-up code has one frame, so whatever else called the function would lie deeper. */
	if (site_fact(caller, IS_START_UP))
		return true;
	const struct symbol *function = site_function(callee);

	if (!function)
		return false;
	uint64_t callers = code_image_count_callers(callee->binary, function);

	/* A recursive function's own calls are told apart by their depth in the stack. */
	return callers == 1 && caller->binary == callee->binary &&
	       site_fact(caller, FOLLOWS_CALL) &&
	       (caller->call_target & ~walk->architecture->thumb_bit) == function->image_vaddr;
}

bool history_complete(struct walk *walk, const struct frame_state *outermost)
{
	struct walk longer = *walk;
	size_t count = walk->frames->count;
	uint64_t stack_pointer = frame_stack_pointer(walk, outermost);

	while (walk->frames->count < MAX_WALKED_FRAMES) {
		const struct hash_entry *row = hash_map_find(&walk->history->rows, stack_pointer,
							     (uintptr_t)longer.outermost);
		const struct seen_call *call =
			row ? &walk->history->calls.items[row->number - 1] : NULL;

		if (!call || call->tid != walk->tid || call->is_ambiguous ||
		    !(walk_is_at_root(&longer) ||
		      is_only_caller(walk, call->caller.site, longer.outermost)))
			break;
		walk_add(&longer, call->caller.runtime_addr, call->caller.site,
			 FRAME_RETURN_ADDRESS);
		stack_pointer = call->caller_stack_pointer;
	}
	if (walk_is_at_root(&longer))
		return true;
	walk->frames->count = count;
	return false;
}

void history_release(struct history *history)
{
	hash_map_release(&history->rows);
	vector_release(&history->calls);
	*history = (struct history){ 0 };
}
