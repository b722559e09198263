/* Leaves a frame by the rules of its site. */
#include "step.h"

#include "python_trampoline.h"

#define STACKLESS_HELPERS_ADDR 0xffff0fa0
#define STACKLESS_HELPERS_SIZE 0x60

/* A frame's own record says where its stack pointer is. */
static bool recover_stack_pointer(const struct walk *walk, const struct unwind_rule *rule,
				  struct frame_state *frame)
{
	const struct architecture *architecture = walk->architecture;
	const struct record_layout *record = &architecture->records[0];
	struct value saved = rule_find(rule, record->frame_pointer);

	if (rule->kind == RULE_ROOT || rule->stack_pointer.base != architecture->stack_pointer)
		return true;
	if (!rule->has_record || !registers_have(&frame->registers, record->frame_pointer))
		return false;
	frame->registers.values[architecture->stack_pointer] =
		frame->registers.values[record->frame_pointer] +
		(uint64_t)record->saved_frame_pointer - (uint64_t)saved.offset;
	return true;
}

static inline enum step_result step_by_rule(const struct walk *walk, const struct unwind_rule *rule,
					    struct frame_state *callee, struct frame_state *caller)
{
	const struct architecture *architecture = walk->architecture;

	if (unlikely(!callee->has_exact_stack_pointer) &&
	    !recover_stack_pointer(walk, rule, callee))
		return STEP_FAILED;
	enum step_result result = rule_apply(rule, &walk->stack, architecture->callee_saved,
					     &callee->registers, &caller->registers);

	if (result != STEP_DONE)
		return result;
	uint64_t pc = caller->registers.values[REGISTER_PC];
	uint64_t stack_pointer = caller->registers.values[REGISTER_SCRATCH];

	registers_set(&caller->registers, architecture->stack_pointer, stack_pointer);
	caller->has_exact_stack_pointer = true;
	caller->is_guessed = false;
	caller->is_interrupted = rule->kind == RULE_SIGNAL;
	if (unlikely(caller->is_interrupted)) {
		caller->place = (struct caller){ pc, walk_find_site(walk, frame_addr_of_pc(pc)) };
		return caller->place.site ? STEP_DONE : STEP_FAILED;
	}
	if (unlikely(!pc))
		return STEP_TO_ZERO;
	/* Only a frame that has made no call can be empty. */
	if (stack_pointer < frame_stack_pointer(walk, callee) + !callee->is_interrupted)
		return STEP_FAILED;
	caller->place = walk_find_caller(walk, pc);
	if (likely(walk_judge_link(walk, caller->place.site, callee->place.site) !=
		   LINK_IMPOSSIBLE))
		return STEP_DONE;
	return caller->place.site ? STEP_RULED_OUT : STEP_FAILED;
}

/*
 * Old ARM code calls the kernel's page of helpers for barriers, atomics and the thread's pointer.
 * It jumps there through a register, so no call shows the link. All but the first use no stack.
 */
static enum step_result step_out_of_kernel_helper(const struct walk *walk,
						  struct frame_state *callee,
						  struct frame_state *caller)
{
	const struct architecture *architecture = walk->architecture;
	const struct unwind_rule rule = { .stack_pointer =
						  value_sum(architecture->stack_pointer, 0),
					  .return_addr =
						  value_sum(architecture->link_register, 0) };

	if (architecture->arch != ARCH_ARM || !callee->is_interrupted ||
	    callee->place.runtime_addr - STACKLESS_HELPERS_ADDR >= STACKLESS_HELPERS_SIZE)
		return STEP_FAILED;
	enum step_result result = step_by_rule(walk, &rule, callee, caller);

	return result == STEP_DONE || (result == STEP_RULED_OUT &&
				       walk_may_return_to(walk, caller->place.site))
		       ? STEP_DONE
		       : STEP_FAILED;
}

static enum step_result step_out_of_generated_code(const struct walk *walk,
						   struct frame_state *callee,
						   struct frame_state *caller)
{
	struct unwind_rule rule;

	if (!python_trampoline_find_rule(walk, callee, &rule))
		return STEP_FAILED;
	enum step_result result = step_by_rule(walk, &rule, callee, caller);

	return result == STEP_DONE || result == STEP_PAST_COPY ? result : STEP_FAILED;
}

/* Until some frame has saved the frame pointer, the rules that start from it cannot be used. */
static bool step_by_frame_size(const struct walk *walk, struct frame_state *callee,
			       struct frame_state *caller)
{
	struct unwind_rule rule;

	return callee->has_exact_stack_pointer &&
	       site_find_rule_by_size(callee->place.site, &rule) &&
	       step_by_rule(walk, &rule, callee, caller) == STEP_DONE;
}

enum step_result step_by_rules(const struct walk *walk, struct frame_state *callee,
			       struct frame_state *caller)
{
	struct site *site = callee->place.site;
	enum step_result otherwise = STEP_FAILED;

	if (unlikely(!site || site->binary->architecture != walk->architecture))
		return site && image_kind(site->binary->image) == IMAGE_JIT
			       ? step_out_of_generated_code(walk, callee, caller)
			       : step_out_of_kernel_helper(walk, callee, caller);
	for (size_t i = 0; i < METHOD_COUNT; i++) {
		enum method method = site->methods[i];
		const struct unwind_rule *rule = site_rule(walk->sites, site, method);

		if (!rule)
			continue;
		enum step_result result = step_by_rule(walk, rule, callee, caller);

		if (likely(result == STEP_DONE) || result == STEP_PAST_COPY ||
		    result == STEP_AT_ROOT)
			return result;
		/* Only x86's CFI is exact at every instruction. */
		if (result == STEP_TO_ZERO && method == METHOD_CFI &&
		    !architecture_has_link_register(walk->architecture))
			otherwise = STEP_AT_ROOT;
	}
	return unlikely(walk->has_few_registers) && step_by_frame_size(walk, callee, caller)
		       ? STEP_DONE
		       : otherwise;
}

bool step_by_doubted_table(const struct walk *walk, struct frame_state *callee,
			   struct frame_state *caller)
{
	const struct unwind_rule *rule = site_table_rule(walk->sites, callee->place.site);

	return rule && step_by_rule(walk, rule, callee, caller) == STEP_RULED_OUT;
}

bool step_over_unseen_signal(const struct walk *walk, struct frame_state *callee,
			     struct frame_state *caller)
{
	const struct site *site = callee->place.site;

	if (!site || site->code)
		return false;
	/* ARM32 has a page for them alone. In a vDSO, only what is returned to is likely one. */
	if (walk->architecture->signal_page
		    ? strcmp(image_device_path(site->binary->image),
			     walk->architecture->signal_page) != 0
		    : image_kind(site->binary->image) != IMAGE_VDSO || callee->is_interrupted)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(walk->architecture->signals); i++) {
		const struct signal_layout *layout = &walk->architecture->signals[i];
		struct unwind_rule rule;

		rule_for_signal(walk->architecture, layout, &rule);
		if (layout->syscall && step_by_rule(walk, &rule, callee, caller) == STEP_DONE &&
		    (site_go_role(caller->place.site) ||
		     frame_stack_pointer(walk, caller) - frame_stack_pointer(walk, callee) -
				     layout->context_offset <
			     MAX_SIGNAL_FRAME_SIZE))
			return true;
	}
	return false;
}
