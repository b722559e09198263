/*
 * A stub takes two words of stack, calls the interpreter's loop, and returns. The recording has
 * none of its code, and releases differ in whether it keeps a frame record. So the registers say
 * how far it has come.
 */
#include "python_trampoline.h"

#include "base/text.h"

#define WORD 8
#define STUB_FRAME_SIZE (2 * WORD)

static bool is_in_function(const struct site *site, const char *prefix)
{
	const struct symbol *function = site ? site_function(site) : NULL;

	return function && text_starts_with(function->name, prefix);
}

/* The stub's own name may come later in the recording than its first samples. */
static bool is_stub(const struct walk *walk, const struct frame_state *frame)
{
	return is_in_function(frame->place.site, "py::") ||
	       (!frame->is_interrupted &&
		is_in_function(walk->second_outermost, "_PyEval_EvalFrameDefault"));
}

static bool has_frame(const struct walk *walk, const struct frame_state *frame)
{
	uint64_t stack_pointer = frame_stack_pointer(walk, frame), saved = 0;

	if (!frame->is_interrupted)
		return true;
	/* A call leaves the stack one word short of its alignment. */
	if (!architecture_has_link_register(walk->architecture))
		return stack_pointer % STUB_FRAME_SIZE == 0;
	uint64_t link = frame->registers.values[walk->architecture->link_register];

	stack_copy_read(&walk->stack, stack_pointer + WORD, &saved);
	return saved == link || link == frame->place.runtime_addr;
}

bool python_trampoline_find_rule(const struct walk *walk, const struct frame_state *frame,
				 struct unwind_rule *rule)
{
	const struct architecture *architecture = walk->architecture;
	unsigned int stack_pointer = architecture->stack_pointer;
	unsigned int frame_pointer = architecture_frame_pointer(architecture);

	if (architecture->word_size != WORD || !frame->has_exact_stack_pointer ||
	    !is_stub(walk, frame))
		return false;
	*rule = (struct unwind_rule){ .kind = RULE_CALL };
	if (has_frame(walk, frame)) {
		rule->stack_pointer = value_sum(stack_pointer, STUB_FRAME_SIZE);
		rule->return_addr = value_loaded(stack_pointer, WORD);
		if (registers_have(&frame->registers, frame_pointer) &&
		    frame->registers.values[frame_pointer] == frame_stack_pointer(walk, frame))
			rule_restore(rule, frame_pointer, value_loaded(stack_pointer, 0));
	} else if (architecture_has_link_register(architecture)) {
		rule->stack_pointer = value_sum(stack_pointer, 0);
		rule->return_addr = value_sum(architecture->link_register, 0);
	} else {
		rule->stack_pointer = value_sum(stack_pointer, WORD);
		rule->return_addr = value_loaded(stack_pointer, 0);
	}
	return true;
}
