/* The A64 instruction set, as far as it moves the stack, saves registers or jumps. */
#include "arm64.h"

/* Register 31 is the stack pointer in addresses and sums, and zero elsewhere. */
static unsigned int general(uint32_t word, unsigned int low)
{
	unsigned int number = bit_field(word, low, 5);

	return number == ARM64_SP ? REGISTER_NONE : number;
}

static void decode_immediate(struct instruction *instruction, uint32_t word)
{
	unsigned int group = bit_field(word, 23, 3), opcode = bit_field(word, 29, 2);
	bool is_wide = word >> 31;

	if (group == 2 && is_wide) {
		int64_t amount = (int64_t)bit_field(word, 10, 12) << (12 * bit_field(word, 22, 1));

		instruction_add(instruction, EFFECT_OFFSET,
				opcode & 1 ? general(word, 0) : word & 31, bit_field(word, 5, 5),
				opcode & 2 ? -amount : amount);
	} else if (group == 5 && opcode != 3 && bit_field(word, 21, 2) <= 1) { /* movn, movz */
		uint32_t number = bit_field(word, 5, 16) << (16 * bit_field(word, 21, 1));

		instruction_add(instruction, EFFECT_CONSTANT, general(word, 0), REGISTER_NONE,
				opcode ? number : ~number);
	} else if (group == 5 && bit_field(word, 21, 2) == 1) {
		instruction_add(instruction, EFFECT_HIGH_HALF, general(word, 0), general(word, 0),
				bit_field(word, 5, 16));
	} else {
		instruction_clobber(instruction,
				    group == 4 && opcode != 3 ? word & 31 : general(word, 0));
	}
}

static void decode_register(struct instruction *instruction, uint32_t word)
{
	enum effect_kind sum = bit_field(word, 30, 1) ? EFFECT_SUBTRACT : EFFECT_ADD;

	if ((word & 0xffe0ffe0) == 0xaa0003e0)
		instruction_add(instruction, EFFECT_OFFSET, general(word, 0), general(word, 16), 0);
	else if ((word & 0xbfe0fc00) == 0x8b206000)
		instruction_add(instruction, sum, word & 31, bit_field(word, 5, 5),
				general(word, 16));
	else if ((word & 0xbfe0fc00) == 0x8b000000)
		instruction_add(instruction, sum, general(word, 0), general(word, 5),
				general(word, 16));
	else if ((word & 0x3fe00000) == 0x0b200000)
		instruction_clobber(instruction, word & 31);
	else if ((word & 0x1fe00000) != 0x1a400000 && /* conditional comparisons */
		 (word & 0xffff0000) != 0xdac10000)   /* Signing keeps the address. */
		instruction_clobber(instruction, general(word, 0));
}

static void go_by(struct instruction *instruction, enum flow flow, uint64_t pc, int64_t words)
{
	instruction_go(instruction, flow, pc + (uint64_t)(4 * words));
}

static void decode_branch_to_register(struct instruction *instruction, uint32_t word)
{
	unsigned int opcode = bit_field(word, 21, 3);
	bool is_signed_return = opcode == 2 && bit_field(word, 11, 1);

	instruction_add(instruction, EFFECT_OFFSET, REGISTER_PC,
			is_signed_return ? ARM64_LR : general(word, 5), 0);
	if (opcode <= 2)
		instruction->flow = (uint8_t[]){ FLOW_INDIRECT, FLOW_CALL, FLOW_RETURN }[opcode];
	else
		instruction->flow = FLOW_STOP;
}

static void decode_branch(struct instruction *instruction, uint32_t word, uint64_t pc)
{
	if ((word & 0x7c000000) == 0x14000000)
		go_by(instruction, word >> 31 ? FLOW_CALL : FLOW_JUMP, pc, sign_extend(word, 26));
	else if ((word & 0x7e000000) == 0x34000000 || word >> 24 == 0x54)
		go_by(instruction, FLOW_BRANCH, pc, sign_extend(word >> 5, 19));
	else if ((word & 0x7e000000) == 0x36000000)
		go_by(instruction, FLOW_BRANCH, pc, sign_extend(word >> 5, 14));
	else if (word >> 25 == 0x6b)
		decode_branch_to_register(instruction, word);
	else if ((word & 0xffe0001f) == 0xd4000001)
		instruction->flow = FLOW_SYSCALL;
	else if (word >> 24 != 0xd5)
		instruction->flow = FLOW_STOP;
	else if (bit_field(word, 21, 1)) /* mrs */
		instruction_clobber(instruction, general(word, 0));
}

struct transfer {
	bool is_load, is_vector, is_whole_register;
	bool is_indexed_first, writes_back;
	int32_t offset;
	unsigned int count;
};

static void add_transfer(struct instruction *instruction, uint32_t word,
			 const struct transfer *transfer)
{
	unsigned int base = bit_field(word, 5, 5);
	int32_t offset = transfer->is_indexed_first ? transfer->offset : 0;

	instruction_add(instruction, EFFECT_OFFSET, REGISTER_SCRATCH, base, 0);
	if (transfer->writes_back)
		instruction_add(instruction, EFFECT_OFFSET, base, base, transfer->offset);
	for (unsigned int i = 0; i < transfer->count && !transfer->is_vector; i++) {
		unsigned int number = general(word, 10 * i);

		if (transfer->is_whole_register)
			instruction_add(instruction, transfer->is_load ? EFFECT_LOAD : EFFECT_STORE,
					number, REGISTER_SCRATCH, offset + 8 * (int32_t)i);
		else if (transfer->is_load)
			instruction_clobber(instruction, number);
	}
}

static void decode_pair(struct instruction *instruction, uint32_t word)
{
	unsigned int size = word >> 30, mode = bit_field(word, 23, 2);
	bool is_vector = bit_field(word, 26, 1);

	add_transfer(
		instruction, word,
		&(struct transfer){
			.is_load = bit_field(word, 22, 1),
			.is_vector = is_vector,
			.is_whole_register = size == 2,
			.is_indexed_first = mode != 1,
			.writes_back = mode & 1,
			.offset = sign_extend(word >> 15, 7) * (4 << (is_vector ? size : size / 2)),
			.count = 2,
		});
}

static void decode_single(struct instruction *instruction, uint32_t word)
{
	unsigned int opcode = bit_field(word, 22, 2), mode = bit_field(word, 10, 2);
	struct transfer transfer = {
		.is_load = opcode != 0,
		.is_vector = bit_field(word, 26, 1),
		.is_whole_register = word >> 30 == 3,
		.is_indexed_first = true,
		.offset = 8 * (int32_t)bit_field(word, 10, 12),
		.count = 1,
	};

	if (transfer.is_whole_register && opcode == 2) /* a prefetch */
		return;
	if (!bit_field(word, 24, 1) &&
	    bit_field(word, 21, 1)) { /* indexed by a register, or atomic */
		transfer.is_whole_register = false;
		transfer.is_load |= mode != 2;
	} else if (!bit_field(word, 24, 1)) {
		transfer.offset = sign_extend(word >> 12, 9);
		transfer.is_indexed_first = mode != 1;
		transfer.writes_back = mode & 1;
	}
	add_transfer(instruction, word, &transfer);
}

static void decode_transfer(struct instruction *instruction, uint32_t word)
{
	unsigned int group = bit_field(word, 28, 2);

	if (group == 2)
		decode_pair(instruction, word);
	else if (group == 3)
		decode_single(instruction, word);
	else if (!bit_field(word, 26, 1) && (group == 1 || bit_field(word, 22, 1)))
		instruction_clobber(instruction, general(word, 0));
	else if (group == 0 && bit_field(word, 26, 1) && bit_field(word, 23, 1))
		instruction_clobber(instruction, bit_field(word, 5, 5));
}

bool arm64_decode(const struct code *code, uint64_t image_vaddr, struct instruction *instruction)
{
	struct cursor cursor = code_cursor(code, image_vaddr, false);
	uint32_t word = cursor_u32(&cursor);
	unsigned int group = bit_field(word, 25, 4);

	instruction->size = 4;
	if (group >> 1 == 4)
		decode_immediate(instruction, word);
	else if (group >> 1 == 5)
		decode_branch(instruction, word, image_vaddr);
	else if ((group & 5) == 4)
		decode_transfer(instruction, word);
	else if ((group & 7) == 5)
		decode_register(instruction, word);
	else if ((word & 0xffa0f800) ==
		 0x04205000) /* addvl, addpl: a size that only the CPU knows */
		instruction_clobber(instruction, word & 31);
	return word >> 16 && !(image_vaddr & 3);
}
