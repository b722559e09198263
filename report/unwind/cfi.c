/* Turns what libdw says of one address into a rule. */
#include "cfi.h"

#include <dwarf.h>

#include "base/memory.h"

/* Expressions are reduced to a value once. The PC, which those of PLTs use, is then a constant. */
struct evaluator {
	const struct architecture *architecture;
	uint64_t image_vaddr;
	struct value stack[8];
	size_t depth;
	bool failed;
};

static void push(struct evaluator *evaluator, struct value value)
{
	if (evaluator->depth == ARRAY_SIZE(evaluator->stack))
		evaluator->failed = true;
	else
		evaluator->stack[evaluator->depth++] = value;
}

static struct value pop(struct evaluator *evaluator)
{
	evaluator->failed |= !evaluator->depth;
	return evaluator->depth ? evaluator->stack[--evaluator->depth] : (struct value){ 0 };
}

static struct value register_plus(const struct evaluator *evaluator, uint64_t number,
				  uint64_t offset)
{
	if (number && number == evaluator->architecture->dwarf_pc)
		return value_constant((uint32_t)(evaluator->image_vaddr + offset));
	return number < REGISTER_PC ? value_sum(number, (int32_t)offset) : (struct value){ 0 };
}

static struct value combine(unsigned int operation, struct value left, struct value right)
{
	uint32_t first = (uint32_t)left.offset, second = (uint32_t)right.offset;

	if (operation == DW_OP_plus && left.kind == VALUE_CONSTANT)
		return value_plus(right, left.offset);
	if (right.kind != VALUE_CONSTANT)
		return (struct value){ 0 };
	if (operation == DW_OP_plus || operation == DW_OP_minus)
		return value_plus(left, (operation == DW_OP_plus ? 1 : -1) * (int64_t)right.offset);
	if (left.kind != VALUE_CONSTANT)
		return (struct value){ 0 };
	switch (operation) {
	case DW_OP_and:
		return value_constant(first & second);
	case DW_OP_ge:
		return value_constant(left.offset >= right.offset);
	case DW_OP_shl:
		return value_constant(second < 32 ? first << second : 0);
	case DW_OP_mul:
		return value_constant(first * second);
	default:
		return (struct value){ 0 };
	}
}

static void run(struct evaluator *evaluator, const Dwarf_Op *op)
{
	unsigned int atom = op->atom;

	if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
		push(evaluator, value_constant(atom - DW_OP_lit0));
	} else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
		push(evaluator, value_constant((uint32_t)op->number));
	} else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
		push(evaluator, register_plus(evaluator, atom - DW_OP_breg0, op->number));
	} else if (atom == DW_OP_bregx || atom == DW_OP_regx) {
		push(evaluator,
		     register_plus(evaluator, op->number, atom == DW_OP_bregx ? op->number2 : 0));
	} else if (atom == DW_OP_call_frame_cfa) {
		push(evaluator, value_sum(REGISTER_SCRATCH, 0));
	} else if (atom == DW_OP_plus_uconst) {
		push(evaluator, value_plus(pop(evaluator), (int64_t)op->number));
	} else if (atom == DW_OP_deref) {
		push(evaluator, value_at(pop(evaluator)));
	} else if (atom == DW_OP_drop) {
		pop(evaluator);
	} else if (atom != DW_OP_stack_value && atom != DW_OP_nop) {
		struct value right = pop(evaluator), result = combine(atom, pop(evaluator), right);

		evaluator->failed |= result.kind == VALUE_UNKNOWN;
		push(evaluator, result);
	}
}

static struct value evaluate(struct evaluator evaluator, const Dwarf_Op *ops, size_t count)
{
	for (size_t i = 0; i < count; i++)
		run(&evaluator, &ops[i]);
	struct value result = pop(&evaluator);

	return evaluator.failed ? (struct value){ 0 } : result;
}

/* Returns whether the table defines the register. If not, its value is the same as before. */
static bool find_register(Dwarf_Frame *frame, const struct evaluator *evaluator, int number,
			  struct value *value)
{
	Dwarf_Op storage[3], *ops = NULL;
	size_t count = 0;

	if (dwarf_frame_register(frame, number, storage, &ops, &count)) {
		*value = (struct value){ 0 };
		return true;
	}
	if (!count) {
		*value = register_plus(evaluator, (uint64_t)number, 0);
		return !ops;
	}
	*value = evaluate(*evaluator, ops, count);
	if (ops[count - 1].atom != DW_OP_stack_value && ops[count - 1].atom != DW_OP_regx)
		*value = value_at(*value);
	return true;
}

bool cfi_find_rule(Dwarf_CFI *cfi, const struct architecture *architecture, uint64_t image_vaddr,
		   struct unwind_rule *rule)
{
	const struct evaluator evaluator = { .architecture = architecture,
					     .image_vaddr = image_vaddr };
	AUTO_FREE Dwarf_Frame *frame = NULL;
	bool is_signal = false;
	Dwarf_Op *ops = NULL;
	size_t count = 0;

	if (!cfi || dwarf_cfi_addrframe(cfi, image_vaddr, &frame))
		return false;
	int return_column = dwarf_frame_info(frame, NULL, NULL, &is_signal);

	if (return_column < 0 || dwarf_frame_cfa(frame, &ops, &count))
		return false;
	rule->kind = is_signal ? RULE_SIGNAL : RULE_CALL;
	rule->count = 0;
	rule->has_record = false;
	rule->stack_pointer = evaluate(evaluator, ops, count);
	if (!find_register(frame, &evaluator, return_column, &rule->return_addr)) {
		rule->kind = RULE_ROOT;
		return true;
	}
	/* libdw calls some untouched registers undefined, so only those that are saved count. */
	uint64_t wanted = is_signal ? UINT32_MAX : architecture->callee_saved;

	for_each_register (number, wanted & ~REGISTER_BIT(architecture->stack_pointer)) {
		struct value value;

		if (find_register(frame, &evaluator, (int)number, &value))
			rule_restore(rule, number, value);
	}
	rule->has_record = rule_has_record(architecture, rule);
	return rule->stack_pointer.kind >= VALUE_SUM && rule->return_addr.kind >= VALUE_SUM;
}
