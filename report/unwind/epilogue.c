/* Finds a frame's rule by running forward: what the code will restore is what it has saved. */
#include "analysis.h"
#include "machine.h"

#define MAX_INSTRUCTIONS 6000
/* The registers that a variadic ARM function pushes above its return address, and that address. */
#define MAX_BYTES_ABOVE_RETURN_ADDR 20

struct search {
	const struct architecture *architecture;
	struct unwind_rule *rule;
	bool accepts_last_jump, is_found;
};

static bool is_popped(struct value value, struct value stack_pointer)
{
	if (value.kind != VALUE_LOADED || value.addend || value.base != stack_pointer.base)
		return false;
	return stack_pointer.kind == VALUE_LOADED || value.offset < stack_pointer.offset;
}

/* In a rule, REGISTER_SCRATCH is the stack pointer after the return. */
static struct value in_rule_terms(struct value value, struct value last_stack_pointer)
{
	if (value.kind < VALUE_SUM || value.base != REGISTER_SCRATCH)
		return value;
	if (last_stack_pointer.kind != VALUE_SUM || last_stack_pointer.base != REGISTER_SCRATCH)
		return (struct value){ 0 };
	value.offset = (int32_t)((uint32_t)value.offset - (uint32_t)last_stack_pointer.offset);
	return value;
}

static bool make_rule(struct search *search, const struct machine *machine,
		      struct value return_addr, struct value stack_pointer)
{
	const struct architecture *architecture = search->architecture;
	struct unwind_rule *rule = search->rule;
	bool is_from_stack_pointer = stack_pointer.kind == VALUE_SUM &&
				     stack_pointer.base == architecture->stack_pointer;

	if (stack_pointer.kind < VALUE_SUM || (is_from_stack_pointer && stack_pointer.offset < 0))
		return false;
	if (return_addr.kind == VALUE_SUM ? return_addr.offset != 0
					  : return_addr.kind != VALUE_LOADED || return_addr.addend)
		return false;
	if (return_addr.kind == VALUE_LOADED && return_addr.base == architecture->stack_pointer &&
	    return_addr.offset < 0)
		return false;
	*rule = (struct unwind_rule){ .stack_pointer = stack_pointer,
				      .return_addr = in_rule_terms(return_addr, stack_pointer) };
	if (stack_pointer.base == REGISTER_SCRATCH)
		rule->stack_pointer =
			stack_pointer.kind == VALUE_SUM
				? value_plus(machine->loaded_stack_pointer, stack_pointer.offset)
				: (struct value){ 0 };
	if (!rule->stack_pointer.kind || !rule->return_addr.kind)
		return false;
	for_each_register (number, architecture->callee_saved)
		rule_restore(rule, number,
			     in_rule_terms(machine->registers[number], stack_pointer));
	rule->has_record = rule_has_record(architecture, rule);
	search->is_found = true;
	return true;
}

/* Code may change these only while its frame holds their old values. */
static bool has_changed_saved_register(const struct machine *machine,
				       const struct architecture *architecture)
{
	struct value stack_pointer = machine->registers[architecture->stack_pointer];

	for_each_register (number, architecture->callee_saved)
		if (!value_is_register(machine->registers[number], number) &&
		    !is_popped(machine->registers[number], stack_pointer))
			return true;
	return false;
}

/* A jump through a register is a switch or a tail call. After an epilogue, it is a tail call. */
static bool leave_by_jump(struct search *search, const struct machine *machine)
{
	const struct architecture *architecture = search->architecture;
	struct value stack_pointer = machine->registers[architecture->stack_pointer];
	struct value target = machine->registers[REGISTER_PC];
	struct value return_addr = machine->registers[architecture->link_register];
	bool is_after_epilogue =
		is_popped(return_addr, stack_pointer) || machine->has_reloaded_link_register;

	if (!architecture_has_link_register(architecture)) {
		is_after_epilogue = stack_pointer.offset > 0;
		return_addr = machine_load(machine, stack_pointer);
		stack_pointer = value_plus(stack_pointer, architecture->word_size);
	} else if (!is_after_epilogue && (value_is_register(target, architecture->link_register) ||
					  (is_popped(target, stack_pointer) &&
					   (int64_t)stack_pointer.offset - target.offset <=
						   MAX_BYTES_ABOVE_RETURN_ADDR))) {
		/* Thumb-1 cannot pop into lr, and returns through another register. */
		return make_rule(search, machine, target, stack_pointer);
	}
	if (!is_after_epilogue &&
	    (!search->accepts_last_jump || has_changed_saved_register(machine, architecture)))
		return false;
	return make_rule(search, machine, return_addr, stack_pointer);
}

static enum verdict look_for_return(void *context, const struct machine *machine,
				    const struct instruction *instruction)
{
	struct search *search = context;
	const struct architecture *architecture = search->architecture;
	struct value syscall = machine->registers[architecture->syscall_register];

	switch (instruction->flow) {
	case FLOW_RETURN:
		return make_rule(search, machine, machine->registers[REGISTER_PC],
				 machine->registers[architecture->stack_pointer])
			       ? EXPLORE_DONE
			       : EXPLORE_ELSEWHERE;
	case FLOW_INDIRECT:
		return leave_by_jump(search, machine) ? EXPLORE_DONE : EXPLORE_ELSEWHERE;
	case FLOW_SYSCALL:
		if (syscall.kind != VALUE_CONSTANT || syscall.offset != architecture->exit_syscall)
			return EXPLORE_ON;
		if (!search->accepts_last_jump)
			return EXPLORE_ELSEWHERE;
		*search->rule = (struct unwind_rule){ .kind = RULE_ROOT };
		search->is_found = true;
		return EXPLORE_DONE;
	default:
		return EXPLORE_ON;
	}
}

static bool run_forward(const struct code_position *position, bool accepts_last_jump,
			struct unwind_rule *rule)
{
	const struct architecture *architecture = position->code->architecture;
	struct search search = { architecture, rule, accepts_last_jump, false };
	size_t budget = MAX_INSTRUCTIONS;
	struct machine machine;

	machine_start(&machine, position->vaddr.value);
	if (position->vaddr.is_return) {
		if ((position->vaddr.value & ~architecture->thumb_bit) == position->function_end)
			return false;
		machine_return_from_call(&machine, architecture);
	}
	machine_explore(&machine, &(struct exploration){ .code = position->code,
							 .end = position->function_end,
							 .budget = &budget,
							 .context = &search,
							 .executed = look_for_return });
	return search.is_found;
}

bool analyse_to_return(const struct code_position *position, struct unwind_rule *rule)
{
	return run_forward(position, false, rule);
}

bool analyse_to_last_jump(const struct code_position *position, struct unwind_rule *rule)
{
	return run_forward(position, true, rule);
}
