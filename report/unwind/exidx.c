/* Runs the opcodes of an EXIDX entry on symbolic values, to make a rule of them. */
#include "exidx.h"

enum {
	ARM_SP = 13,
	ARM_LR = 14,
	ARM_PC = 15,
};

#define ENTRY_SIZE 8
#define CANNOT_UNWIND 1
#define IS_COMPACT 0x80000000
#define OPCODE_FINISH 0xb0

/* Opcodes are packed into words, first in the highest byte. */
struct opcodes {
	struct cursor words;
	uint32_t word;
	unsigned int bytes_in_word, words_left;
	bool is_exhausted;
};

struct unwinding {
	struct value stack_pointer, registers[16];
	bool has_popped_pc;
};

static uint32_t next_byte(struct opcodes *opcodes)
{
	if (!opcodes->bytes_in_word) {
		if (!opcodes->words_left) {
			opcodes->is_exhausted = true;
			return OPCODE_FINISH;
		}
		opcodes->words_left--;
		opcodes->word = cursor_u32(&opcodes->words);
		opcodes->bytes_in_word = 4;
	}
	return bit_field(opcodes->word, 8 * --opcodes->bytes_in_word, 8);
}

static bool skip(struct unwinding *unwinding, int64_t size)
{
	unwinding->stack_pointer = value_plus(unwinding->stack_pointer, size);
	return true;
}

static bool pop(struct unwinding *unwinding, uint32_t list)
{
	for_each_register (number, list) {
		unwinding->registers[number] = value_at(unwinding->stack_pointer);
		skip(unwinding, 4);
	}
	if (list & REGISTER_BIT(ARM_SP))
		unwinding->stack_pointer = unwinding->registers[ARM_SP];
	unwinding->has_popped_pc |= bit_field(list, ARM_PC, 1);
	return list != 0; /* An empty list refuses to unwind, or is spare. */
}

static bool skip_far(struct unwinding *unwinding, struct opcodes *opcodes)
{
	int64_t words = 0;

	for (unsigned int shift = 0; shift < 28; shift += 7) {
		uint32_t byte = next_byte(opcodes);

		words |= (int64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return skip(unwinding, 0x204 + 4 * words);
	}
	return false;
}

static bool run_opcode_with_operand(struct unwinding *unwinding, uint32_t opcode, uint32_t operand)
{
	int64_t doubles_size = 8 * (int64_t)((operand & 15) + 1);

	switch (opcode) {
	case 0xb1:
		return operand < 16 && pop(unwinding, operand);
	case 0xb3: /* VFP registers saved by FSTMFDX, which adds a word */
		return skip(unwinding, doubles_size + 4);
	case 0xc7: /* iWMMXt control registers */
		return operand && operand < 16 &&
		       skip(unwinding, 4 * (int64_t)__builtin_popcount(operand));
	default: /* iWMMXt data registers, and VFP registers saved by VPUSH */
		return skip(unwinding, doubles_size);
	}
}

static bool run_opcode(struct unwinding *unwinding, struct opcodes *opcodes, uint32_t opcode)
{
	int64_t words = (opcode & 0x3f) + 1, count = (opcode & 7) + 1;

	if (opcode < 0x80)
		return skip(unwinding, opcode < 0x40 ? 4 * words : -4 * words);
	if (opcode < 0x90)
		return pop(unwinding, (opcode & 15) << 12 | next_byte(opcodes) << 4);
	if (opcode < 0xa0) {
		unwinding->stack_pointer = unwinding->registers[opcode & 15];
		return (opcode & 15) != ARM_SP && (opcode & 15) != ARM_PC;
	}
	if (opcode < 0xb0)
		return pop(unwinding, ((1U << count) - 1) << 4 | bit_field(opcode, 3, 1) << ARM_LR);
	if (opcode == 0xb2)
		return skip_far(unwinding, opcodes);
	if (opcode == 0xb1 || opcode == 0xb3 || (opcode >= 0xc6 && opcode <= 0xc9))
		return run_opcode_with_operand(unwinding, opcode, next_byte(opcodes));
	if (opcode >= 0xb8 && opcode < 0xc0)
		return skip(unwinding, 8 * count + 4);
	if ((opcode >= 0xc0 && opcode < 0xc6) || (opcode >= 0xd0 && opcode < 0xd8))
		return skip(unwinding, 8 * count);
	if (opcode == 0xb4) /* a return address's authentication code */
		return skip(unwinding, 4);
	return opcode == 0xb5; /* which says how to check that code */
}

static bool compile(struct opcodes *opcodes, struct unwind_rule *rule)
{
	struct unwinding unwinding = { .stack_pointer = value_sum(ARM_SP, 0) };

	for (unsigned int number = 0; number < ARM_PC; number++)
		unwinding.registers[number] = value_sum(number, 0);
	for (uint32_t opcode; (opcode = next_byte(opcodes)) != OPCODE_FINISH;)
		if (!run_opcode(&unwinding, opcodes, opcode) || opcodes->is_exhausted)
			return false;
	*rule = (struct unwind_rule){
		.stack_pointer = unwinding.stack_pointer,
		.return_addr = unwinding.registers[unwinding.has_popped_pc ? ARM_PC : ARM_LR],
	};
	for_each_register (number, architecture_arm.callee_saved)
		rule_restore(rule, number, unwinding.registers[number]);
	rule->has_record = rule_has_record(&architecture_arm, rule);
	return !opcodes->words.failed && rule->stack_pointer.kind != VALUE_UNKNOWN &&
	       rule->return_addr.kind != VALUE_UNKNOWN;
}

/* Takes the header off an entry whose first word has been read. */
static bool start_opcodes(struct opcodes *opcodes)
{
	if (!(opcodes->word & IS_COMPACT)) {
		/* It names a personality routine. Those of gcc and clang all continue like this. */
		opcodes->word = cursor_u32(&opcodes->words);
		opcodes->words_left = opcodes->word >> 24;
		opcodes->bytes_in_word = 3;
		return true;
	}
	unsigned int personality = bit_field(opcodes->word, 24, 7);

	opcodes->words_left = personality ? bit_field(opcodes->word, 16, 8) : 0;
	opcodes->bytes_in_word = personality ? 2 : 3;
	return personality <= 2;
}

static uint32_t word_at(const struct code *index, size_t offset)
{
	struct cursor cursor =
		code_cursor(index, index->image_vaddr + offset, index->has_big_endian_data);

	return cursor_u32(&cursor);
}

static uint32_t address_at(const struct code *index, size_t offset)
{
	return (uint32_t)(index->image_vaddr + offset) +
	       (uint32_t)sign_extend(word_at(index, offset), 31);
}

static size_t count_entries_up_to(const struct code *index, uint64_t image_vaddr)
{
	size_t low = 0, high = index->bytes.size / ENTRY_SIZE;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if ((address_at(index, middle * ENTRY_SIZE) & ~UINT32_C(1)) <= image_vaddr)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

uint64_t exidx_entry_start(const struct exidx *exidx, uint64_t image_vaddr)
{
	size_t count = count_entries_up_to(&exidx->index, image_vaddr);

	return count ? address_at(&exidx->index, (count - 1) * ENTRY_SIZE) : 0;
}

bool exidx_find_rule(const struct exidx *exidx, uint64_t image_vaddr, struct unwind_rule *rule)
{
	const struct code *index = &exidx->index;
	size_t count = count_entries_up_to(index, image_vaddr);

	if (!count)
		return false;
	size_t offset = count * ENTRY_SIZE - 4;
	struct opcodes opcodes = { .word = word_at(index, offset) };

	if (opcodes.word == CANNOT_UNWIND)
		return false;
	if (!(opcodes.word & IS_COMPACT)) {
		opcodes.words =
			cursor_over(exidx->bytes_at(exidx->context, address_at(index, offset)),
				    index->has_big_endian_data);
		opcodes.word = cursor_u32(&opcodes.words);
	}
	return start_opcodes(&opcodes) && compile(&opcodes, rule);
}
