/*
 * Judges the chains that the kernel makes by following frame pointers. It cannot know that a
 * function keeps no frame record, and then skips that function's caller or reads rubbish.
 */
#include "walk.h"

enum record {
	RECORD_UNKNOWN,
	RECORD_ABSENT,
	RECORD_PRESENT,
};

static enum record record_of(const struct walk *walk, struct site *site)
{
	const struct unwind_rule *rule = site ? site_frame_rule(walk->sites, site) : NULL;

	if (!rule)
		return RECORD_UNKNOWN;
	return rule->has_record ? RECORD_PRESENT : RECORD_ABSENT;
}

/* Replaces a stand-in by the leaf's own site. */
static void look_at_leaf(struct walk *walk)
{
	if (walk->unseen_leaf_addr)
		walk->outermost = walk_find_site(walk, frame_addr_of_pc(walk->unseen_leaf_addr));
	walk->unseen_leaf_addr = 0;
}

/* The record was that of the function which `next` called, and the call says which that is. */
static void add_skipped_caller(struct walk *walk, struct caller next)
{
	uint64_t distance = (next.site->call_target & ~walk->architecture->thumb_bit) -
			    (next.site->vaddr.value & ~walk->architecture->thumb_bit);
	uint64_t runtime_addr = next.runtime_addr + distance;

	walk_add(walk, runtime_addr, walk_find_site(walk, frame_addr_of_pc(runtime_addr)), 0);
}

static void mend_gap(struct walk *walk, enum record record, struct caller next)
{
	bool is_elsewhere = walk->outermost && walk->outermost->binary != next.site->binary;

	if ((record == RECORD_ABSENT || (record == RECORD_UNKNOWN && is_elsewhere)) &&
	    site_fact(next.site, CALLEE_HAS_RECORD))
		add_skipped_caller(walk, next);
}

/* A leaf that has no record of its own still has its caller in the link register. */
static void add_caller_from_link_register(struct walk *walk)
{
	unsigned int link_register = walk->architecture->link_register;
	struct site *leaf = walk->outermost;

	if (!leaf || !registers_have(&walk->registers, link_register))
		return;
	const struct unwind_rule *rule = site_frame_rule(walk->sites, leaf);
	struct caller caller = walk_find_caller(walk, walk->registers.values[link_register]);

	if ((rule && rule->has_record) || !walk_may_return_to(walk, caller.site))
		return;
	if (!rule || !value_is_register(rule->return_addr, link_register)) {
		/* On arm64, a register that is out of date points into the leaf itself. */
		const struct symbol *function = site_function(leaf);
		bool is_elsewhere = leaf->binary != caller.site->binary ||
				    (function && function != site_function(caller.site));
		bool is_in_chain = !rule && walk->chain_length > 1 &&
				   walk_find_caller(walk, walk->chain[1]).site == caller.site;

		if (walk->architecture->link_register_is_scratch || !is_elsewhere || is_in_chain)
			return;
	}
	walk_add(walk, caller.runtime_addr, caller.site, FRAME_RETURN_ADDRESS);
}

/* Whether what an ARM32 kernel read after a frame without a record was a real one all the same. */
static bool is_apcs_record(const struct walk *walk, struct site *next)
{
	return site_fact(next, CALLEE_HAS_RECORD) ||
	       (record_of(walk, next) == RECORD_PRESENT &&
		(!next->call_target || site_fact(next, CALLS_STUB)));
}

/* Adds entries while the code bears them out. Returns whether it took them all. */
static bool follow(struct walk *walk, size_t first, bool allows_gaps)
{
	for (size_t i = first; i < walk->chain_length; i++) {
		struct caller next = walk_find_caller(walk, walk->chain[i]);
		enum record record = record_of(walk, walk->outermost);

		if (!walk_may_return_to(walk, next.site))
			return false;
		if (record != RECORD_PRESENT) {
			if (!allows_gaps || (architecture_has_foreign_records(walk->architecture) &&
					     !is_apcs_record(walk, next.site)))
				return false;
			mend_gap(walk, record, next);
		}
		bool follows_call = !next.site->code || site_fact(next.site, FOLLOWS_CALL);

		walk_add(walk, next.runtime_addr, next.site,
			 follows_call ? FRAME_RETURN_ADDRESS : 0);
	}
	return true;
}

/* Copies entries without looking at them. Rubbish at the end, which is no code, is left off. */
static bool copy_entries(struct walk *walk, uint32_t flags)
{
	uint64_t mask = walk->architecture ? ~walk->architecture->thumb_bit : UINT64_MAX;
	frame_list *frames = walk->frames;
	size_t length = walk->chain_length, first = frames->count, count = first;

	while (length > 1 && walk->outermost &&
	       !walk_find_caller(walk, walk->chain[length - 1]).site)
		length--;
	vector_reserve(frames, count + length);
	for (size_t i = 1; i < length; i++) {
		frames->items[count] = (struct unwound_frame){ walk->chain[i] & mask, flags };
		count += walk->chain[i] != 0;
	}
	frames->count = count;
	if (length < 3 && walk->unseen_leaf_addr && walk->outermost) {
		struct site leaf = sites_glance(walk->sites, walk->space, walk->unseen_leaf_addr);

		if (site_may_be_at_root(&leaf))
			look_at_leaf(walk);
	}
	for (size_t i = MAX(length, 3) - 2; i < length; i++) {
		walk->second_outermost = walk->outermost;
		walk->outermost = walk_find_caller(walk, walk->chain[i]).site;
	}
	return length == walk->chain_length;
}

/* A chain that stops in the C library says nothing about how the program was built. */
static bool is_in_system_code(const struct site *site)
{
	return image_kind(site->binary->image) == IMAGE_VDSO ||
	       (site->code && site_is_in_c_library(site));
}

enum stack_end walk_kernel_chain(struct walk *walk)
{
	bool is_whole;

	if (walk->architecture && architecture_has_link_register(walk->architecture)) {
		look_at_leaf(walk);
		add_caller_from_link_register(walk);
		is_whole = follow(walk, 1, true);
	} else {
		/* Elsewhere rubbish is rarely mistaken for code, and chains are long. */
		if (walk->architecture && walk->chain_length > 1 && walk->outermost) {
			struct caller next = walk_find_caller(walk, walk->chain[1]);

			if (next.site && next.site->code &&
			    site_fact(next.site, CALLEE_HAS_RECORD)) {
				look_at_leaf(walk);
				mend_gap(walk, record_of(walk, walk->outermost), next);
			}
		}
		is_whole = copy_entries(walk, FRAME_RETURN_ADDRESS);
	}
	if (walk_is_at_root(walk))
		return STACK_COMPLETE;
	if (is_whole && walk->is_chain_at_limit)
		return STACK_TOO_DEEP;
	if (!walk->outermost)
		return STACK_NO_RULE;
	if (walk->architecture && architecture_has_foreign_records(walk->architecture) &&
	    !is_in_system_code(walk->outermost))
		return STACK_FOREIGN_FRAMES;
	return walk_blame(walk, STACK_NO_FRAME_POINTER);
}

enum stack_end walk_unwound_chain(struct walk *walk)
{
	copy_entries(walk, 0);
	return walk_is_at_root(walk) ? STACK_COMPLETE : walk_blame(walk, STACK_NO_RULE);
}

enum stack_end walk_rest_of_kernel_chain(struct walk *walk, uint64_t frame_pointer)
{
	const struct record_layout *record = &walk->architecture->records[0];
	uint64_t followed = walk->registers.values[record->frame_pointer];
	size_t at = 1;

	/* Retracing the kernel's steps through the copy finds the entry that it read from here. */
	for (; at < walk->chain_length && followed != frame_pointer; at++)
		if (!stack_copy_read(&walk->stack, followed + (uint64_t)record->saved_frame_pointer,
				     &followed))
			return STACK_COPY_ENDED;
	bool is_whole = at < walk->chain_length && follow(walk, at, false);

	if (walk_is_at_root(walk))
		return STACK_COMPLETE;
	return is_whole && walk->is_chain_at_limit ? STACK_TOO_DEEP : STACK_COPY_ENDED;
}
