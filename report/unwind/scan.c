/* Leaves a frame for which there is no rule: by its link register, frame pointer, or a scan. */
#include "step.h"

#define MAX_SCANNED_WORDS 1024
#define STEPS_TO_CONFIRM 4

/* With no rule to say where the return address is, a link must be better than unlikely. */
static bool is_likely_link(const struct walk *walk, struct site *caller, struct site *callee)
{
	return walk_judge_link(walk, caller, callee) >= LINK_POSSIBLE;
}

static bool is_shown_link(const struct walk *walk, const struct frame_state *caller,
			  const struct frame_state *callee)
{
	return walk_judge_link(walk, caller->place.site, callee->place.site) == LINK_SHOWN;
}

static void start_caller(const struct walk *walk, struct frame_state *caller, struct caller place,
			 uint64_t stack_pointer, bool is_exact)
{
	*caller = (struct frame_state){ .place = place, .has_exact_stack_pointer = is_exact };
	registers_set(&caller->registers, walk->architecture->stack_pointer, stack_pointer);
}

/* Nothing says that the callee has kept them, but a wrong one soon leads nowhere. */
static void inherit_registers(const struct walk *walk, const struct frame_state *callee,
			      struct frame_state *caller)
{
	for_each_register (number, callee->registers.known & walk->architecture->callee_saved)
		registers_set(&caller->registers, number, callee->registers.values[number]);
}

/* A stale return address lies inside a live frame, so rules do not lead on from it for long. */
static bool leads_on(const struct walk *walk, const struct frame_state *start)
{
	struct frame_state frames[2] = { *start };

	for (size_t i = 0; i < STEPS_TO_CONFIRM; i++) {
		struct frame_state *callee = &frames[i % 2], *caller = &frames[(i + 1) % 2];
		enum step_result result = step_by_rules(walk, callee, caller);

		if (result == STEP_FAILED)
			return !callee->has_exact_stack_pointer ||
			       !site_frame_rule(walk->sites, callee->place.site);
		if (result != STEP_DONE)
			break;
	}
	return true;
}

static bool step_by_frame_pointer(const struct walk *walk, const struct record_layout *record,
				  const struct frame_state *callee, struct frame_state *caller)
{
	uint64_t pointer = callee->registers.values[record->frame_pointer], saved, return_addr;
	uint64_t saved_at = pointer + (uint64_t)record->saved_frame_pointer;

	if (!registers_have(&callee->registers, record->frame_pointer) ||
	    saved_at < frame_stack_pointer(walk, callee) ||
	    !stack_copy_read(&walk->stack, saved_at, &saved) ||
	    !stack_copy_read(&walk->stack, pointer + (uint64_t)record->return_addr, &return_addr))
		return false;
	struct caller place = walk_find_caller(walk, return_addr);

	if (!is_likely_link(walk, place.site, callee->place.site))
		return false;
	start_caller(walk, caller, place, pointer + (uint64_t)record->end,
		     walk->architecture->record_ends_frame);
	registers_set(&caller->registers, record->frame_pointer, saved);
	return true;
}

static bool step_by_link_register(const struct walk *walk, const struct frame_state *callee,
				  struct frame_state *caller)
{
	const struct architecture *architecture = walk->architecture;
	struct site *site = callee->place.site;

	if (!site || !registers_have(&callee->registers, architecture->link_register))
		return false;
	struct caller place =
		walk_find_caller(walk, callee->registers.values[architecture->link_register]);
	enum link link = walk_judge_link(walk, place.site, site);

	/* After a call of its own, the register points into the frame's own function. */
	if (link < LINK_POSSIBLE || (link == LINK_POSSIBLE && place.site->binary == site->binary &&
				     site_bounds(place.site).start == site_bounds(site).start))
		return false;
	start_caller(walk, caller, place, frame_stack_pointer(walk, callee),
		     architecture->record_ends_frame);
	inherit_registers(walk, callee, caller);
	/* ARM32 code returns without restoring it, so there it can point anywhere. */
	caller->is_guessed = architecture->link_register_is_scratch && link != LINK_SHOWN;
	return leads_on(walk, caller);
}

static bool step_by_scan(const struct walk *walk, const struct frame_state *callee, uint64_t end,
			 struct frame_state *caller)
{
	const struct architecture *architecture = walk->architecture;
	uint64_t at = frame_stack_pointer(walk, callee), word;

	for (size_t i = 0;
	     i < MAX_SCANNED_WORDS && at < end && stack_copy_read(&walk->stack, at, &word); i++) {
		struct caller place = walk_find_caller(walk, word);

		at += architecture->word_size;
		if (!place.site || !site_fact(place.site, FOLLOWS_CALL) ||
		    !is_likely_link(walk, place.site, callee->place.site))
			continue;
		start_caller(walk, caller, place, at, architecture->record_ends_frame);
		inherit_registers(walk, callee, caller);
		caller->is_guessed = true;
		if (leads_on(walk, caller))
			return true;
	}
	return false;
}

static bool step_by_any_frame_pointer(const struct walk *walk, const struct frame_state *callee,
				      struct frame_state *caller)
{
	for (size_t i = 0; i < walk->architecture->record_count; i++)
		if (step_by_frame_pointer(walk, &walk->architecture->records[i], callee, caller))
			return true;
	return false;
}

/*
 * A frame that keeps no record leaves the frame pointer at that of some ancestor. So unless the
 * call proves the record, a possible return address below it makes the step a guess.
 */
static void weigh_record(const struct walk *walk, const struct frame_state *callee,
			 struct frame_state *caller)
{
	struct site *site = callee->place.site;
	struct frame_state rival;

	if (!site || image_kind(site->binary->image) == IMAGE_JIT ||
	    is_shown_link(walk, caller, callee) ||
	    !step_by_scan(walk, callee,
			  frame_stack_pointer(walk, caller) -
				  2 * (uint64_t)walk->architecture->word_size,
			  &rival) ||
	    rival.place.site == caller->place.site)
		return;
	if (site_fact(caller->place.site, IS_START_UP))
		*caller = rival;
	caller->is_guessed = true;
}

static bool step_by_registers_or_scan(const struct walk *walk, const struct frame_state *callee,
				      struct frame_state *caller)
{
	struct frame_state by_register;
	bool has_register = step_by_link_register(walk, callee, &by_register);
	bool has_record = step_by_any_frame_pointer(walk, callee, caller);

	if (has_register && !(has_record && caller->place.site == by_register.place.site)) {
		*caller = by_register;
	} else if (has_record) {
		if (!has_register)
			weigh_record(walk, callee, caller);
	} else if (!walk->may_guess || !step_by_scan(walk, callee, UINT64_MAX, caller)) {
		return false;
	}
	return true;
}

bool step_without_rules(const struct walk *walk, struct frame_state *callee,
			struct frame_state *caller)
{
	bool is_found = step_by_registers_or_scan(walk, callee, caller);
	struct frame_state by_table;

	/* The check of links can be wrong too, where code leaves by unusual means. */
	if (!(is_found && is_shown_link(walk, caller, callee)) &&
	    step_by_doubted_table(walk, callee, &by_table) && leads_on(walk, &by_table)) {
		*caller = by_table;
		caller->is_guessed = is_found = true;
	}
	return is_found && (walk->may_guess || !caller->is_guessed);
}

bool step_over_lost_caller(const struct walk *walk, const struct frame_state *leaf,
			   struct frame_state *caller)
{
	const struct architecture *architecture = walk->architecture;
	const struct record_layout *record = &architecture->records[0];
	uint64_t at = frame_stack_pointer(walk, leaf), word, saved;

	for (size_t i = 0; i < MAX_SCANNED_WORDS && stack_copy_read(&walk->stack, at, &word); i++) {
		struct caller place = walk_find_caller(walk, word);
		uint64_t saved_at =
			at + (uint64_t)(record->saved_frame_pointer - record->return_addr);

		at += architecture->word_size;
		if (!place.site || !site_fact(place.site, FOLLOWS_CALL) ||
		    (place.site->called &&
		     !link_may_pass_through(walk->sites, walk->space, place.site->called,
					    leaf->place.site)))
			continue;
		start_caller(walk, caller, place, at, architecture->record_ends_frame);
		/* Where a frame goes on above its record, only that record leads to the next. */
		if (!architecture->record_ends_frame) {
			if (!stack_copy_read(&walk->stack, saved_at, &saved) || saved < at)
				continue;
			registers_set(&caller->registers, record->frame_pointer, saved);
		}
		if (leads_on(walk, caller))
			return true;
	}
	return false;
}
