/* The operations that ARM and Thumb instructions have in common. */
#include "arm.h"

static unsigned int destination(struct instruction *instruction, unsigned int number, bool returns)
{
	if (number != ARM_PC)
		return number;
	instruction->flow = returns ? FLOW_RETURN : FLOW_INDIRECT;
	return REGISTER_PC;
}

static unsigned int operand(unsigned int number)
{
	return number == ARM_PC ? REGISTER_NONE : number;
}

void arm_compute(struct instruction *instruction, enum effect_kind kind, unsigned int target,
		 unsigned int source, int64_t amount)
{
	bool returns = kind == EFFECT_OFFSET && source == ARM_LR && !amount;

	if (kind == EFFECT_ADD || kind == EFFECT_SUBTRACT)
		amount = operand((unsigned int)amount);
	instruction_add(instruction, kind, destination(instruction, target, returns),
			operand(source), amount);
}

void arm_clobber(struct instruction *instruction, unsigned int number)
{
	instruction_clobber(instruction, destination(instruction, number, false));
}

static void move_word(struct instruction *instruction, bool is_load, unsigned int number,
		      bool is_pop, int32_t offset)
{
	if (is_load)
		instruction_add(instruction, EFFECT_LOAD, destination(instruction, number, is_pop),
				REGISTER_SCRATCH, offset);
	else
		instruction_add(instruction, EFFECT_STORE, operand(number), REGISTER_SCRATCH,
				offset);
}

void arm_transfer(struct instruction *instruction, const struct arm_transfer *transfer, uint64_t pc)
{
	int32_t offset = transfer->is_indexed_first ? transfer->offset : 0;
	bool is_pop = transfer->base == ARM_SP && transfer->writes_back;

	if (transfer->base == ARM_PC && transfer->is_load && transfer->second == REGISTER_NONE) {
		instruction->literal_vaddr = pc + (uint64_t)offset;
		arm_compute(instruction, EFFECT_LITERAL, transfer->first, REGISTER_NONE, 0);
		return;
	}
	instruction_add(instruction, EFFECT_OFFSET, REGISTER_SCRATCH, operand(transfer->base), 0);
	if (transfer->writes_back)
		instruction_add(instruction, EFFECT_OFFSET, operand(transfer->base),
				REGISTER_SCRATCH, transfer->offset);
	move_word(instruction, transfer->is_load, transfer->first, is_pop, offset);
	if (transfer->second != REGISTER_NONE)
		move_word(instruction, transfer->is_load, transfer->second, is_pop, offset + 4);
}

void arm_transfer_multiple(struct instruction *instruction, bool is_load, unsigned int base,
			   uint32_t list, int32_t first_offset, int32_t write_back)
{
	instruction_add(instruction, EFFECT_OFFSET, REGISTER_SCRATCH, operand(base), 0);
	if (write_back)
		instruction_add(instruction, EFFECT_OFFSET, operand(base), REGISTER_SCRATCH,
				write_back);
	for_each_register (number, list) {
		move_word(instruction, is_load, number, base == ARM_SP || base == ARM_FP,
			  first_offset);
		first_offset += 4;
	}
}

void arm_decode_coprocessor(struct instruction *instruction, uint32_t word)
{
	unsigned int base = operand(bit_field(word, 16, 4)),
		     target = operand(bit_field(word, 12, 4));
	bool is_load = bit_field(word, 20, 1);
	int32_t size = 4 * (int32_t)bit_field(word, 0, 8);

	if (bit_field(word, 25, 1)) {
		if (!bit_field(word, 24, 1) && is_load && bit_field(word, 4, 1))
			instruction_clobber(instruction, target);
	} else if (bit_field(word, 21, 4) == 2) {
		if (is_load)
			instruction->clobbered |= REGISTER_BIT(base) | REGISTER_BIT(target);
	} else if (bit_field(word, 21, 1)) {
		instruction_add(instruction, EFFECT_OFFSET, base, base,
				bit_field(word, 23, 1) ? size : -size);
	}
}

void arm_decode_vector_transfer(struct instruction *instruction, uint32_t word)
{
	if (bit_field(word, 0, 4) != ARM_PC)
		instruction_clobber(instruction, operand(bit_field(word, 16, 4)));
}
