/* The A32 instruction set, as far as it moves the stack, saves registers or jumps. */
#include "arm.h"

#define MOV_LR_PC 0x01a0e00f

enum {
	OPCODE_SUB = 2,
	OPCODE_ADD = 4,
	OPCODE_TST = 8,
	OPCODE_CMN = 11,
	OPCODE_MOV = 13,
	OPCODE_MVN = 15,
};

static void decode_data(struct instruction *instruction, uint32_t word)
{
	unsigned int opcode = bit_field(word, 21, 4), target = bit_field(word, 12, 4);
	unsigned int first = bit_field(word, 16, 4), second = bit_field(word, 0, 4);
	unsigned int rotation = 2 * bit_field(word, 8, 4);
	uint32_t number = (word & 0xff) >> rotation | (word & 0xff) << (-rotation & 31);
	bool is_immediate = bit_field(word, 25, 1);
	bool is_plain = !is_immediate && !bit_field(word, 4, 8);

	if (opcode >= OPCODE_TST && opcode <= OPCODE_CMN)
		return;
	if (is_immediate && (opcode == OPCODE_ADD || opcode == OPCODE_SUB))
		arm_compute(instruction, EFFECT_OFFSET, target, first,
			    opcode == OPCODE_ADD ? number : -number);
	else if (is_immediate && (opcode == OPCODE_MOV || opcode == OPCODE_MVN))
		arm_compute(instruction, EFFECT_CONSTANT, target, REGISTER_NONE,
			    opcode == OPCODE_MOV ? number : ~number);
	else if (is_plain && (opcode == OPCODE_ADD || opcode == OPCODE_SUB))
		arm_compute(instruction, opcode == OPCODE_ADD ? EFFECT_ADD : EFFECT_SUBTRACT,
			    target, first, second);
	else if (is_plain && opcode == OPCODE_MOV)
		arm_compute(instruction, EFFECT_OFFSET, target, second, 0);
	else
		arm_clobber(instruction, target);
}

static void decode_miscellaneous(struct instruction *instruction, uint32_t word)
{
	unsigned int target = bit_field(word, 12, 4);

	if (bit_field(word, 25, 1)) {
		if (!bit_field(word, 21, 1))
			arm_compute(instruction,
				    bit_field(word, 22, 1) ? EFFECT_HIGH_HALF : EFFECT_CONSTANT,
				    target, target, bit_field(word, 16, 4) << 12 | (word & 0xfff));
	} else if ((word & 0x0ffffff0) == 0x012fff10) {
		arm_compute(instruction, EFFECT_OFFSET, ARM_PC, word & 15, 0);
	} else if ((word & 0x0ffffff0) == 0x012fff30) {
		instruction->flow = FLOW_CALL;
	} else if (bit_field(word, 4, 4) == 7) {
		instruction->flow = FLOW_STOP;
	} else if (bit_field(word, 7, 1)) {
		arm_clobber(instruction, bit_field(word, 16, 4));
	} else if (target != ARM_PC) {
		arm_clobber(instruction, target);
	}
}

static struct arm_transfer transfer_of(uint32_t word, uint32_t distance)
{
	return (struct arm_transfer){
		.is_load = bit_field(word, 20, 1),
		.is_indexed_first = bit_field(word, 24, 1),
		.writes_back = !bit_field(word, 24, 1) || bit_field(word, 21, 1),
		.base = bit_field(word, 16, 4),
		.offset = bit_field(word, 23, 1) ? (int32_t)distance : -(int32_t)distance,
		.first = bit_field(word, 12, 4),
		.second = REGISTER_NONE,
	};
}

/* One whose address or size makes it of no interest, but for what it overwrites. */
static void clobber_transfer(struct instruction *instruction, const struct arm_transfer *transfer)
{
	if (transfer->is_load) {
		arm_clobber(instruction, transfer->first);
		arm_clobber(instruction, transfer->second);
	}
	if (transfer->writes_back)
		arm_clobber(instruction, transfer->base);
}

static void decode_multiply_or_extra_transfer(struct instruction *instruction, uint32_t word,
					      uint64_t pc)
{
	struct arm_transfer transfer = transfer_of(word, bit_field(word, 8, 4) << 4 | (word & 15));
	bool is_pair = !transfer.is_load && bit_field(word, 6, 1);

	if (!bit_field(word, 5, 2)) {
		if (!bit_field(word, 24, 1))
			arm_clobber(instruction, transfer.base);
		if (bit_field(word, 23, 2) && transfer.first != ARM_PC)
			arm_clobber(instruction, transfer.first);
		return;
	}
	if (is_pair) {
		transfer.is_load = !bit_field(word, 5, 1);
		transfer.second = transfer.first | 1;
	}
	if (is_pair && bit_field(word, 22, 1))
		arm_transfer(instruction, &transfer, pc);
	else
		clobber_transfer(instruction, &transfer);
}

static void decode_media(struct instruction *instruction, uint32_t word)
{
	bool is_multiply = bit_field(word, 23, 2) == 2 || bit_field(word, 20, 5) == 0x18;

	if ((word & 0x01f000f0) == 0x01f000f0)
		instruction->flow = FLOW_STOP;
	else
		arm_clobber(instruction, bit_field(word, is_multiply ? 16 : 12, 4));
}

static void decode_multiple(struct instruction *instruction, uint32_t word)
{
	int32_t size = 4 * __builtin_popcount(word & 0xffff);
	bool is_up = bit_field(word, 23, 1), is_before = bit_field(word, 24, 1);
	int32_t first = (is_up ? 0 : -size) + (is_up == is_before ? 4 : 0);

	arm_transfer_multiple(instruction, bit_field(word, 20, 1), bit_field(word, 16, 4),
			      word & 0xffff, first,
			      bit_field(word, 21, 1) * (is_up ? size : -size));
}

static uint64_t branch_target(uint32_t word, uint64_t pc)
{
	return pc + (uint64_t)(4 * (int64_t)sign_extend(word, 24));
}

static void decode_conditional(struct instruction *instruction, uint32_t word, uint64_t pc)
{
	unsigned int group = bit_field(word, 25, 3);
	struct arm_transfer transfer = transfer_of(word, word & 0xfff);

	if (group == 0 && (word & 0x90) == 0x90)
		decode_multiply_or_extra_transfer(instruction, word, pc);
	else if (group <= 1 && (word & 0x01900000) == 0x01000000)
		decode_miscellaneous(instruction, word);
	else if (group <= 1)
		decode_data(instruction, word);
	else if (group == 2 && !bit_field(word, 22, 1))
		arm_transfer(instruction, &transfer, pc);
	else if (group == 3 && bit_field(word, 4, 1))
		decode_media(instruction, word);
	else if (group <= 3)
		clobber_transfer(instruction, &transfer);
	else if (group == 4)
		decode_multiple(instruction, word);
	else if (group == 5)
		instruction_go(instruction, bit_field(word, 24, 1) ? FLOW_CALL : FLOW_JUMP,
			       branch_target(word, pc));
	else if (bit_field(word, 24, 4) == 15)
		instruction->flow = FLOW_SYSCALL;
	else
		arm_decode_coprocessor(instruction, word);
}

/* Before ARMv5 there was no blx: a call through a register sets lr, and then jumps. */
static bool follows_mov_lr_pc(const struct code *code, uint64_t image_vaddr)
{
	struct cursor cursor = code_cursor(code, image_vaddr - 4, false);

	return (cursor_u32(&cursor) & 0x0fffffff) == MOV_LR_PC;
}

bool arm_decode(const struct code *code, uint64_t image_vaddr, struct instruction *instruction)
{
	struct cursor cursor = code_cursor(code, image_vaddr, false);
	uint32_t word = cursor_u32(&cursor);
	uint64_t pc = image_vaddr + 8;

	instruction->size = 4;
	if (word >> 28 != 15) {
		instruction->condition = word >> 28;
		decode_conditional(instruction, word, pc);
	} else if (bit_field(word, 25, 3) == 5) {
		instruction_go(instruction, FLOW_CALL,
			       branch_target(word, pc) + 2 * (uint64_t)bit_field(word, 24, 1) + 1);
	} else if ((word & 0x0f100000) == 0x04000000) {
		arm_decode_vector_transfer(instruction, word);
	}
	if (instruction->flow == FLOW_INDIRECT && follows_mov_lr_pc(code, image_vaddr))
		instruction->flow = FLOW_CALL;
	return !cursor.failed;
}
