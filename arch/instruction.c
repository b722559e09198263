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
	for (const uint8_t *size = code->architecture->call_sizes; *size; size++) {
		struct instruction instruction;

		instruction_decode(code, image_vaddr - *size, &instruction);
		if (instruction.flow == FLOW_CALL && instruction.size == *size) {
			*target = instruction.target;
			return true;
		}
	}
	return false;
}
