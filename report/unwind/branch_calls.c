/*
 * Judges the calls that the processor remembered (LBR). It keeps the latest 8 to 32, and drops one
 * at each return. After longjmp or an exception it still has calls whose frames are gone.
 */
#include "walk.h"

/* Where the call at this address returns to. Without its code, it is taken at its word. */
static bool may_be_caller(const struct walk *walk, const struct site *site, uint64_t call_addr,
			  struct caller *caller)
{
	struct instruction call;

	*caller = (struct caller){ call_addr + 1, NULL };
	if (site->code) {
		instruction_decode(site->code, site->vaddr.value, &call);
		if (call.flow != FLOW_CALL)
			return false;
		caller->runtime_addr = call_addr + call.size;
	}
	*caller = walk_find_caller(walk, caller->runtime_addr);
	return walk_judge_link(walk, caller->site, walk->outermost) != LINK_IMPOSSIBLE;
}

enum stack_end walk_branch_calls(struct walk *walk)
{
	walk->outermost = walk_find_site(walk, frame_addr_of_pc(walk->chain[0]));
	for (size_t i = 1; i < walk->chain_length; i++) {
		const struct site *site = walk_find_site(walk, frame_addr_of_pc(walk->chain[i]));
		struct caller caller;

		if (!site || !may_be_caller(walk, site, walk->chain[i], &caller))
			break;
		walk_add(walk, caller.runtime_addr, caller.site, FRAME_RETURN_ADDRESS);
	}
	return walk_is_at_root(walk) ? STACK_COMPLETE : STACK_BRANCHES_ENDED;
}
