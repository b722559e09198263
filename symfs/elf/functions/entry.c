/*
 * Follows one path from an address, as if it had just been called, until the calling convention
 * is either broken or visibly kept. Code from the middle of a function soon gives itself away:
 *
 *     adds r4, #1      changes a register that it has not saved
 *     bl   helper      calls with the return address still in lr
 *     pop  {r4, pc}    takes from the stack what it did not put there
 */
#include "entry.h"

#define MAX_INSTRUCTIONS 128
#define CALL_ALIGNMENT 16 /* of x86's stack */

struct path {
	const struct code *code;
	int64_t depth;	/* bytes by which the stack has grown */
	uint64_t saved; /* the registers that were stored on it */
	/* A function that never returns may do so, but on ARM it still saves lr. */
	bool has_changed_unsaved;
	bool has_grown, has_called_bare, has_aligned_call;
	bool is_of_callee; /* Its own callees are not followed. */
	bool has_jumped;   /* with no frame, so a frame from then on may be another function's */
};

static enum entry_verdict follow(struct path *path, uint64_t image_vaddr);

static bool is_outside(const struct code *code, uint64_t image_vaddr)
{
	return image_vaddr - code->image_vaddr >= code->bytes.size;
}

/* How i386 code learns its own address. It keeps no convention, and needs no frame to call. */
static bool is_pc_thunk(const struct code *code, uint64_t image_vaddr)
{
	struct instruction load, next;

	if (architecture_has_link_register(code->architecture))
		return false;
	instruction_decode(code, image_vaddr, &load);
	if (load.effect_count != 1 || load.effects[0].kind != EFFECT_LOAD ||
	    load.effects[0].source != code->architecture->stack_pointer || load.effects[0].amount)
		return false;
	instruction_decode(code, image_vaddr + load.size, &next);
	return next.flow == FLOW_RETURN;
}

static enum entry_verdict judge_effects(struct path *path, const struct instruction *instruction)
{
	const struct architecture *architecture = path->code->architecture;
	unsigned int stack_pointer = architecture->stack_pointer, stack_copy = stack_pointer;
	uint64_t written = instruction->clobbered;

	for (size_t i = 0; i < instruction->effect_count; i++) {
		const struct effect *effect = &instruction->effects[i];
		bool is_of_stack = effect->source == stack_pointer || effect->source == stack_copy;

		if (effect->kind == EFFECT_STORE)
			path->saved |= is_of_stack ? REGISTER_BIT(effect->target) : 0;
		else if (effect->target == REGISTER_SCRATCH && is_of_stack)
			stack_copy = REGISTER_SCRATCH;
		else if (effect->target != stack_pointer)
			written |= REGISTER_BIT(effect->target);
		else if (effect->kind == EFFECT_OFFSET && is_of_stack)
			path->depth -= effect->amount;
		else if (effect->kind == EFFECT_SUBTRACT) /* a large frame */
			written |= REGISTER_BIT(stack_pointer);
		else
			return path->saved ? ENTRY_POSSIBLE : ENTRY_IMPOSSIBLE;
	}
	uint64_t link = architecture_has_link_register(architecture)
				? REGISTER_BIT(architecture->link_register)
				: 0;

	if (path->saved & link && path->depth > 0) {
		path->has_changed_unsaved &= path->has_jumped;
		return ENTRY_OF_FRAME;
	}
	path->has_changed_unsaved |= written & architecture->callee_saved & ~path->saved;
	if (written & link & ~path->saved || (path->has_changed_unsaved && !link))
		return ENTRY_IMPOSSIBLE;
	return written & REGISTER_BIT(stack_pointer) ? ENTRY_POSSIBLE : ENTRY_UNJUDGED;
}

/* A call needs an aligned stack, unless the compiler sees that a function of its own does not. */
static enum entry_verdict judge_call(struct path *path, const struct instruction *call)
{
	const struct architecture *architecture = path->code->architecture;

	if (architecture_has_link_register(architecture))
		return ENTRY_IMPOSSIBLE;
	if (is_pc_thunk(path->code, call->target))
		return ENTRY_UNJUDGED;
	if ((path->depth + architecture->word_size) % CALL_ALIGNMENT == 0) {
		path->has_aligned_call = true;
		return ENTRY_OF_FRAME;
	}
	if (is_outside(path->code, call->target))
		return ENTRY_IMPOSSIBLE;
	struct path callee = { .code = path->code, .is_of_callee = true };

	if (!path->depth && !path->is_of_callee)
		follow(&callee, call->target);
	path->has_called_bare |= !path->depth;
	return callee.has_aligned_call ? ENTRY_IMPOSSIBLE : ENTRY_UNJUDGED;
}

static enum entry_verdict judge_step(struct path *path, const struct instruction *instruction)
{
	const struct architecture *architecture = path->code->architecture;
	enum entry_verdict verdict = judge_effects(path, instruction);

	if (verdict != ENTRY_UNJUDGED)
		return verdict;
	if (instruction->flow == FLOW_RETURN) {
		if (!architecture_has_link_register(architecture))
			path->depth += architecture->word_size;
		if (path->depth)
			return ENTRY_IMPOSSIBLE;
		return path->saved & architecture->callee_saved ? ENTRY_OF_FRAME : ENTRY_OF_LEAF;
	}
	/* A frame after a call is the next function's, and that call never returned. */
	if (path->depth < 0 || (path->depth && path->has_called_bare))
		return ENTRY_IMPOSSIBLE;
	if (instruction->flow == FLOW_STOP) /* A switch's impossible case is a trap. */
		return path->has_jumped && !path->has_called_bare ? ENTRY_POSSIBLE
								  : ENTRY_IMPOSSIBLE;
	if (instruction->flow == FLOW_INDIRECT || instruction->flow == FLOW_TABLE ||
	    (instruction->flow == FLOW_JUMP && is_outside(path->code, instruction->target)))
		return ENTRY_POSSIBLE;
	return instruction->flow == FLOW_CALL ? judge_call(path, instruction) : ENTRY_UNJUDGED;
}

static enum entry_verdict conclude(const struct path *path, enum entry_verdict verdict)
{
	const struct architecture *architecture = path->code->architecture;
	/* i386 pushes its arguments too. */
	int least_saved =
		architecture_has_link_register(architecture) || architecture->word_size == 8 ? 1
											     : 3;

	if (path->has_changed_unsaved)
		return ENTRY_IMPOSSIBLE;
	if (verdict == ENTRY_POSSIBLE && path->has_grown &&
	    __builtin_popcountll(path->saved & architecture->callee_saved) >= least_saved)
		verdict = ENTRY_OF_FRAME;
	return verdict == ENTRY_OF_FRAME && path->has_jumped ? ENTRY_OF_LEAF : verdict;
}

static enum entry_verdict follow(struct path *path, uint64_t image_vaddr)
{
	unsigned int left_in_it = 0;

	if (is_pc_thunk(path->code, image_vaddr))
		return ENTRY_OF_LEAF;
	for (int i = 0; i < MAX_INSTRUCTIONS; i++) {
		struct instruction instruction;
		struct path before = *path;

		instruction_decode(path->code, image_vaddr, &instruction);
		bool may_be_skipped = instruction_is_conditional(&instruction, &left_in_it);
		enum entry_verdict verdict = judge_step(path, &instruction);

		/* A fault counts on either side of a condition, but the path goes on past it. */
		if (verdict == ENTRY_IMPOSSIBLE || (verdict != ENTRY_UNJUDGED && !may_be_skipped))
			return conclude(path, verdict);
		if (may_be_skipped)
			*path = before;
		else if (instruction.flow == FLOW_JUMP && !path->has_grown)
			path->has_jumped = true;
		path->has_grown |= path->depth > 0;
		image_vaddr = instruction.flow == FLOW_JUMP && !may_be_skipped
				      ? instruction.target
				      : image_vaddr + instruction.size;
	}
	return conclude(path, ENTRY_POSSIBLE);
}

enum entry_verdict entry_judge(const struct code *code, uint64_t image_vaddr)
{
	return follow(&(struct path){ .code = code }, image_vaddr);
}
