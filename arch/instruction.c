/* Decodes an instruction of any architecture. */
#include "arch/descriptor.h"

void instruction_decode(const struct code *code, uint64_t image_vaddr,
			struct instruction *instruction)
{
	memset(instruction, 0, offsetof(struct instruction, effects));
	instruction->condition = CONDITION_ALWAYS;
	if (!code->architecture->decode(code, image_vaddr, instruction)) {
		instruction->flow = FLOW_STOP;
		instruction->condition = CONDITION_ALWAYS;
	}
}

bool instruction_writes(const struct instruction *instruction, unsigned int number)
{
	for (size_t i = 0; i < instruction->effect_count; i++)
		if (instruction->effects[i].target == number &&
		    instruction->effects[i].kind != EFFECT_STORE)
			return true;
	return instruction->clobbered & REGISTER_BIT(number);
}

bool code_has_call_before(const struct code *code, uint64_t image_vaddr, uint64_t *target)
{
	bool is_found = false;

	for (const uint8_t *size = code->architecture->call_sizes; *size; size++) {
		struct instruction instruction;

		instruction_decode(code, image_vaddr - *size, &instruction);
		if (instruction.flow != FLOW_CALL || instruction.size != *size)
			continue;
		/* On x86 the bytes before a short call may look like a long one, to anywhere. */
		if (!is_found || !instruction.target)
			*target = instruction.target;
		is_found = true;
		if (*target - code->image_vaddr < code->bytes.size)
			break;
	}
	return is_found;
}

/* The table has no length: it ends where the nearest case begins. */
size_t instruction_table_cases(const struct code *code, const struct instruction *instruction,
			       uint64_t cases[MAX_TABLE_CASES])
{
	struct cursor table = code_cursor(code, instruction->target, code->has_big_endian_data);
	size_t entry_size = instruction->table_entry_size, size = MAX_TABLE_CASES * entry_size;
	size_t count = 0;

	for (size_t at = 0; at < size; at += entry_size) {
		size_t distance =
			2 * (size_t)(entry_size == 1 ? cursor_u8(&table) : cursor_u16(&table));

		if (distance <= at)
			break;
		size = MIN(size, distance);
		cases[count++] = (instruction->target + distance) | 1;
	}
	return count;
}

bool instruction_is_conditional(const struct instruction *instruction, unsigned int *left_in_it)
{
	bool is_in_it = *left_in_it > 0;

	if (instruction->if_then)
		*left_in_it = 4 - __builtin_ctz(instruction->if_then);
	else
		*left_in_it -= is_in_it;
	return is_in_it || instruction->condition != CONDITION_ALWAYS ||
	       instruction->flow == FLOW_BRANCH;
}
