/*
 * Judges the chains that the kernel makes by following frame pointers. It cannot know that a
 * function keeps no frame record, and then skips that function's caller or reads rubbish.
 */
#include "walk.h"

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

/* Whether the chain has passed over a frame between a callee and the entry after it. */
static inline bool has_gap(const struct walk *walk, struct site *callee, struct site *next)
{
	return callee && (site_fact(callee, LACKS_RECORD) ||
			  (site_fact(next, FOLLOWS_CALL) &&
			   link_judge(walk->sites, walk->space, next, callee) == LINK_IMPOSSIBLE));
}

/* Puts back the skipped caller, if the code names it. Returns whether no other can be missing. */
static bool mend_gap(struct walk *walk, struct caller next)
{
	struct site *callee = walk->outermost;

	if (!site_fact(next.site, CALLEE_HAS_RECORD))
		return false;
	bool is_mended = link_may_pass_through(walk->sites, walk->space, next.site->called, callee);

	if (!is_mended)
		walk_start_guessing(walk, STACK_NO_FRAME_POINTER);
	if (is_mended || walk->may_guess)
		add_skipped_caller(walk, next);
	return is_mended;
}

/* Returns whether the walk may go on to `next`. The frames after a gap that stays are guesses. */
static inline bool cross_any_gap(struct walk *walk, struct caller next)
{
	if (likely(!has_gap(walk, walk->outermost, next.site)) || mend_gap(walk, next))
		return true;
	walk_start_guessing(walk, STACK_NO_FRAME_POINTER);
	return walk->may_guess;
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

	if (site_fact(leaf, HAS_RECORD) || !walk_may_return_to(walk, caller.site))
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
static bool is_apcs_record(struct site *next)
{
	return site_fact(next, CALLEE_HAS_RECORD) ||
	       (site_fact(next, HAS_RECORD) && (!next->call_target || site_fact(next, CALLS_STUB)));
}

/* Adds entries while the code bears them out. Returns whether it took them all. */
static bool follow(struct walk *walk, size_t first, bool allows_gaps)
{
	for (size_t i = first; i < walk->chain_length; i++) {
		struct caller next = walk_find_caller(walk, walk->chain[i]);
		bool has_record = walk->outermost && site_fact(walk->outermost, HAS_RECORD);
		enum go_role role = site_go_role(walk->outermost);

		/* Go's scheduler may still have the frame pointer of the goroutine that it left. */
		if (unlikely(role == GO_ROOT || (role == GO_SWITCH && !has_record)) &&
		    walk_is_at_root(walk))
			return true;
		if (unlikely(role == GO_INJECTED) && has_record && next.site) {
			walk_add(walk, next.runtime_addr,
				 walk_find_site(walk, frame_addr_of_pc(next.runtime_addr)), 0);
			continue;
		}
		if (!walk_may_return_to(walk, next.site))
			return false;
		if (!allows_gaps && (!has_record || has_gap(walk, walk->outermost, next.site)))
			return false;
		if (!has_record && architecture_has_foreign_records(walk->architecture) &&
		    !is_apcs_record(next.site))
			return false;
		if (!cross_any_gap(walk, next))
			return false;
		bool follows_call = !next.site->code || site_fact(next.site, FOLLOWS_CALL);

		walk_add(walk, next.runtime_addr, next.site,
			 follows_call ? FRAME_RETURN_ADDRESS : 0);
	}
	return true;
}

/* Rubbish at the end, which is no code, is left off. */
static size_t length_in_code(const struct walk *walk)
{
	size_t length = walk->chain_length;

	while (length > 1 && walk->outermost &&
	       !walk_find_caller(walk, walk->chain[length - 1]).site)
		length--;
	return length;
}

/* Adds the entries from `first` up to `end` without looking at them. */
static void copy_entries(struct walk *walk, size_t first, size_t end, uint32_t flags)
{
	uint64_t mask = walk->architecture ? ~walk->architecture->thumb_bit : UINT64_MAX;
	frame_list *frames = walk->frames;
	size_t count = frames->count;

	vector_reserve(frames, count + end);
	for (size_t i = first; i < end; i++) {
		frames->items[count] =
			(struct unwound_frame){ walk->chain[i] & mask, flags | walk->guessed };
		count += walk->chain[i] != 0;
	}
	frames->count = count;
	for (size_t i = MAX(end, first + 2) - 2; i < end; i++) {
		walk->second_outermost = walk->outermost;
		walk->outermost = walk_find_caller(walk, walk->chain[i]).site;
	}
}

/* Where the run of entries in the mapping of the one at `first` ends, such as a JIT's. */
static size_t end_of_unread_code(const struct walk *walk, size_t first, size_t length)
{
	const struct mapping *mapping = address_space_find(walk->space, walk->chain[first]);
	size_t end = first + 1;

	while (mapping && end < length &&
	       walk->chain[end] - mapping->start < mapping->end - mapping->start)
		end++;
	return end;
}

/* How many of the chain's last entries are those of the one before, which had no gap there. */
static size_t count_checked_entries(const struct walk *walk, size_t length)
{
	const struct checked_chain *checked = walk->checked_chain;
	size_t most = checked->space_version == walk->space_version
			      ? MIN(checked->entries.count, length - 1)
			      : 0;
	size_t count = 0;

	while (count < most && checked->entries.items[checked->entries.count - 1 - count] ==
				       walk->chain[length - 1 - count])
		count++;
	return count;
}

static void keep_checked_entries(const struct walk *walk, size_t first, size_t length)
{
	struct checked_chain *checked = walk->checked_chain;

	vector_reserve(&checked->entries, length);
	memcpy(checked->entries.items, walk->chain + first, (length - first) * sizeof(uint64_t));
	checked->entries.count = length - first;
	checked->space_version = walk->space_version;
}

/*
 * Where calls push their return address, rubbish is rarely mistaken for code. So every entry is
 * kept, and those after a gap are guesses. Returns whether it took them all.
 */
static bool follow_pushed_returns(struct walk *walk)
{
	size_t length = length_in_code(walk), at = 1, after_last_gap = 1;
	size_t end = MIN(length, length - count_checked_entries(walk, length) + 1);

	if (length > 1 && walk->outermost && walk->outermost->binary->code_size)
		look_at_leaf(walk);
	while (at < end) {
		struct caller next = walk_find_caller(walk, walk->chain[at]);
		size_t count = walk->frames->count;

		if (next.site && !next.site->code && walk->outermost && !walk->outermost->code) {
			size_t run_end = end_of_unread_code(walk, at, length);

			copy_entries(walk, at, run_end, FRAME_RETURN_ADDRESS);
			at = run_end;
			continue;
		}
		if (!walk_may_return_to(walk, next.site) || !cross_any_gap(walk, next)) {
			walk_start_guessing(walk, STACK_NO_FRAME_POINTER);
			break;
		}
		if (walk->frames->count > count)
			after_last_gap = at;
		walk_add(walk, next.runtime_addr, next.site, FRAME_RETURN_ADDRESS);
		at++;
		if (walk->guessed)
			break;
	}
	if (walk->guessed && !walk->may_guess)
		return false;
	if (!walk->guessed && length > 1)
		keep_checked_entries(walk, after_last_gap, length);
	copy_entries(walk, at, length, FRAME_RETURN_ADDRESS);
	return length == walk->chain_length;
}

/* For a chain with no callers: looking up every such leaf would cost more than all the rest. */
static void look_at_leaf_if_near_root(struct walk *walk)
{
	if (walk->unseen_leaf_addr && walk->outermost && !walk->second_outermost) {
		struct site leaf = sites_glance(walk->sites, walk->space, walk->unseen_leaf_addr);

		if (site_may_be_at_root(&leaf))
			look_at_leaf(walk);
	}
}

static bool copy_chain(struct walk *walk, uint32_t flags)
{
	size_t length = length_in_code(walk);

	if (length > 1)
		look_at_leaf(walk);
	copy_entries(walk, 1, length, flags);
	return length == walk->chain_length;
}

/* A chain that stops in the C library says nothing about how the program was built. */
static bool is_in_system_code(const struct site *site)
{
	return image_kind(site->binary->image) == IMAGE_VDSO ||
	       (site->code && site_is_in_c_library(site));
}

static bool is_in_go_program(const struct walk *walk)
{
	return walk->outermost && walk->outermost->binary->go_table;
}

enum stack_end walk_kernel_chain(struct walk *walk)
{
	bool is_whole;

	if (walk->architecture && architecture_has_link_register(walk->architecture)) {
		look_at_leaf(walk);
		add_caller_from_link_register(walk);
		is_whole = follow(walk, 1, true);
	} else if (is_in_go_program(walk)) {
		look_at_leaf(walk);
		is_whole = follow(walk, 1, true);
	} else {
		is_whole = walk->architecture ? follow_pushed_returns(walk)
					      : copy_chain(walk, FRAME_RETURN_ADDRESS);
		look_at_leaf_if_near_root(walk);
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
	copy_chain(walk, 0);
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

enum stack_end walk_rest_of_go_chain(struct walk *walk, size_t first)
{
	bool is_whole = first < walk->chain_length && follow(walk, first, true);

	if (walk_is_at_root(walk)) {
		/* As a root it must be another frame than the one that has callers in other stacks.
		 */
		if (walk->outermost->go_role == GO_SWITCH)
			vector_last(walk->frames)->flags &= ~FRAME_RETURN_ADDRESS;
		return STACK_COMPLETE;
	}
	return is_whole && walk->is_chain_at_limit ? STACK_TOO_DEEP
						   : walk_blame(walk, STACK_COPY_ENDED);
}
