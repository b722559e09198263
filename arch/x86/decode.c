/* x86 instructions: the length of each, and the meaning of those that move the stack or jump. */
#include "x86.h"

#define MAX_INSTRUCTION_SIZE 15
#define ESCAPED 0x100U	    /* added to opcodes that follow 0x0f */
#define VECTOR_OPCODE 0x200 /* stands for those that touch no register of interest */

/*
 * What follows each opcode. m: a ModRM byte; b, w, z: an immediate of 1, 2 or operand-size bytes;
 * B, Z: ModRM and such an immediate; v: one of up to 8; a: an address; e: 3 bytes; x: invalid.
 */
static const char operand_shapes[] = "mmmmbz..mmmmbz.."
				     "mmmmbz..mmmmbz.."
				     "mmmmbz..mmmmbz.."
				     "mmmmbz..mmmmbz.."
				     "................"
				     "................"
				     "..mm....zZbB...."
				     "bbbbbbbbbbbbbbbb"
				     "BZBBmmmmmmmmmmmm"
				     "..........x....."
				     "aaaa....bz......"
				     "bbbbbbbbvvvvvvvv"
				     "BBw.mmBZe.xxxbxx"
				     "mmmmbbx.mmmmmmmm"
				     "bbbbbbbbzzxb...."
				     ".x..x.mm......mm"
				     /* after 0x0f */
				     "mmmmx.....xxxm.B"
				     "mmmmmmmmmmmmmmmm"
				     "mmmmxxxxmmmmmmmm"
				     "......x.mxBxxxxx"
				     "mmmmmmmmmmmmmmmm"
				     "mmmmmmmmmmmmmmmm"
				     "mmmmmmmmmmmmmmmm"
				     "BBBBmmm.mmxxmmmm"
				     "zzzzzzzzzzzzzzzz"
				     "mmmmmmmmmmmmmmmm"
				     "...mBmxx...mBmmm"
				     "mmmmmmmmmxBmmmmm"
				     "mmBmBBBm........"
				     "mmmmmmmmmmmmmmmm"
				     "mmmmmmmmmmmmmmmm"
				     "mmmmmmmmmmmmmmmx";

struct parsed {
	const struct architecture *architecture;
	unsigned int opcode, rex;
	bool has_short_operands;
	bool is_word;		/* It works on whole registers. */
	unsigned int extension; /* the reg field as a number */
	/* DWARF numbers, or REGISTER_NONE: the reg field, and the r/m field as register or base */
	unsigned int reg, rm, base;
	int32_t displacement;
	int64_t immediate;
};

static unsigned int dwarf_number(const struct parsed *parsed, unsigned int low_bits,
				 unsigned int rex_bit)
{
	static const uint8_t first_eight[] = { 0, 2, 1, 3, 7, 6, 4, 5 };

	if (parsed->architecture->word_size == 4)
		return low_bits & 7;
	return parsed->rex & rex_bit ? 8 + (low_bits & 7) : first_eight[low_bits & 7];
}

static void parse_modrm(struct cursor *cursor, struct parsed *parsed)
{
	unsigned int modrm = cursor_u8(cursor), mode = modrm >> 6, base = modrm & 7;
	bool has_index = false;

	parsed->extension = bit_field(modrm, 3, 3);
	parsed->reg = dwarf_number(parsed, parsed->extension, 4);
	if (mode == 3) {
		parsed->rm = dwarf_number(parsed, base, 1);
		return;
	}
	if (base == 4) {
		unsigned int scaled = cursor_u8(cursor);

		has_index = bit_field(scaled, 3, 3) != 4 || parsed->rex & 2;
		base = scaled & 7;
	}
	bool is_absolute = mode == 0 && base == 5;

	if (mode == 1)
		parsed->displacement = sign_extend(cursor_u8(cursor), 8);
	else if (mode == 2 || is_absolute)
		parsed->displacement = (int32_t)cursor_u32(cursor);
	if (!is_absolute && !has_index)
		parsed->base = dwarf_number(parsed, base, 1);
}

static bool is_legacy_prefix(unsigned int byte)
{
	return (byte & 0xe7) == 0x26 || (byte & 0xfc) == 0x64 || byte == 0xf0 || (byte | 1) == 0xf3;
}

/* VEX and EVEX. Returns the shape of the operands. */
static char parse_vector_opcode(struct cursor *cursor, unsigned int prefix)
{
	unsigned int map = cursor_u8(cursor) & 7;

	if (prefix == 0xc5)
		map = 1;
	else
		cursor_skip(cursor, prefix == 0xc4 ? 1 : 2);
	unsigned int opcode = cursor_u8(cursor);

	if (map == 1 && (opcode == 0x77 || operand_shapes[ESCAPED + opcode] == 'B'))
		return operand_shapes[ESCAPED + opcode];
	return map == 3 ? 'B' : 'm';
}

static char parse_opcode(struct cursor *cursor, struct parsed *parsed)
{
	bool is_64_bit = parsed->architecture->word_size == 8;
	unsigned int byte = cursor_u8(cursor);

	for (; is_legacy_prefix(byte); byte = cursor_u8(cursor))
		parsed->has_short_operands |= byte == 0x66;
	if (is_64_bit && byte >> 4 == 4) {
		parsed->rex = byte;
		byte = cursor_u8(cursor);
	}
	parsed->has_short_operands &= !(parsed->rex & 8);
	parsed->is_word = is_64_bit ? parsed->rex & 8 : !parsed->has_short_operands;
	if (byte == 0xc4 || byte == 0xc5 || byte == 0x62) {
		parsed->opcode = VECTOR_OPCODE;
		return parse_vector_opcode(cursor, byte);
	}
	parsed->opcode = byte == 0x0f ? ESCAPED + cursor_u8(cursor) : byte;
	if (parsed->opcode == ESCAPED + 0x38 || parsed->opcode == ESCAPED + 0x3a)
		cursor_skip(cursor, 1);
	return operand_shapes[parsed->opcode];
}

static bool parse(struct cursor *cursor, struct parsed *parsed)
{
	char shape = parse_opcode(cursor, parsed);

	if (shape == 'm' || shape == 'B' || shape == 'Z')
		parse_modrm(cursor, parsed);
	if ((parsed->opcode | 1) == 0xf7 && parsed->extension < 2) /* test */
		shape = parsed->opcode & 1 ? 'z' : 'b';
	if (shape == 'b' || shape == 'B')
		parsed->immediate = sign_extend(cursor_u8(cursor), 8);
	else if (shape == 'a' || (shape == 'v' && parsed->rex & 8))
		parsed->immediate = (int32_t)cursor_word(cursor, parsed->architecture->word_size);
	else if (shape == 'z' || shape == 'Z' || shape == 'v')
		parsed->immediate = parsed->has_short_operands ? cursor_u16(cursor)
							       : (int32_t)cursor_u32(cursor);
	else if (shape == 'w' || shape == 'e')
		cursor_skip(cursor, shape == 'w' ? 2 : 3);
	return shape != 'x' && !cursor->failed;
}

static void push(struct instruction *instruction, const struct parsed *parsed, unsigned int number)
{
	unsigned int stack_pointer = parsed->architecture->stack_pointer;
	int size = parsed->architecture->word_size;

	instruction_add(instruction, EFFECT_STORE, number, stack_pointer, -size);
	instruction_add(instruction, EFFECT_OFFSET, stack_pointer, stack_pointer, -size);
}

static void pop(struct instruction *instruction, const struct parsed *parsed, unsigned int number)
{
	unsigned int stack_pointer = parsed->architecture->stack_pointer;

	instruction_add(instruction, EFFECT_LOAD, number, stack_pointer, 0);
	instruction_add(instruction, EFFECT_OFFSET, stack_pointer, stack_pointer,
			parsed->architecture->word_size);
}

static bool interpret_flow(struct instruction *instruction, const struct parsed *parsed,
			   uint64_t next)
{
	unsigned int opcode = parsed->opcode;
	uint64_t target = next + (uint64_t)parsed->immediate;

	if (opcode >> 4 == 7 || opcode >> 4 == 0x18 || opcode >> 2 == 0x38) {
		instruction_go(instruction, FLOW_BRANCH, target);
	} else if (opcode == 0xe8 && !parsed->immediate) { /* how i386 code learns its address */
		push(instruction, parsed, REGISTER_NONE);
	} else if (opcode == 0xe8 || opcode == 0xe9 || opcode == 0xeb) {
		instruction_go(instruction, opcode == 0xe8 ? FLOW_CALL : FLOW_JUMP, target);
	} else if (opcode == 0xc2 || opcode == 0xc3) {
		pop(instruction, parsed, REGISTER_PC);
		instruction->flow = FLOW_RETURN;
	} else if (opcode == 0xff && (parsed->extension == 2 || parsed->extension == 4)) {
		instruction->flow = parsed->extension == 2 ? FLOW_CALL : FLOW_INDIRECT;
	} else if (opcode == 0xcd || opcode == ESCAPED + 5) {
		instruction->flow = FLOW_SYSCALL;
	} else {
		return false;
	}
	return true;
}

static bool interpret_stack(struct instruction *instruction, const struct parsed *parsed)
{
	unsigned int opcode = parsed->opcode;
	unsigned int frame_pointer = architecture_frame_pointer(parsed->architecture);

	if (opcode >> 3 == 0x0a) {
		push(instruction, parsed, dwarf_number(parsed, opcode, 1));
	} else if (opcode >> 3 == 0x0b) {
		pop(instruction, parsed, dwarf_number(parsed, opcode, 1));
	} else if (opcode == 0x68 || opcode == 0x6a || opcode == 0x9c ||
		   (opcode == 0xff && parsed->extension == 6)) {
		push(instruction, parsed, REGISTER_NONE);
	} else if (opcode == 0x8f || opcode == 0x9d) {
		pop(instruction, parsed, parsed->rm);
	} else if (opcode == 0xc9) { /* leave */
		instruction_add(instruction, EFFECT_OFFSET, parsed->architecture->stack_pointer,
				frame_pointer, 0);
		pop(instruction, parsed, frame_pointer);
	} else {
		return false;
	}
	return true;
}

static bool interpret_move(struct instruction *instruction, const struct parsed *parsed)
{
	unsigned int opcode = parsed->opcode;
	bool is_in_memory = parsed->rm == REGISTER_NONE;

	if (opcode >> 3 == 0x17 || opcode == 0xc7)
		instruction_add(instruction, EFFECT_CONSTANT,
				opcode == 0xc7 ? parsed->rm : dwarf_number(parsed, opcode, 1),
				REGISTER_NONE, parsed->immediate);
	else if (parsed->is_word && (opcode == 0x89 || opcode == 0x8b) && is_in_memory)
		instruction_add(instruction, opcode == 0x89 ? EFFECT_STORE : EFFECT_LOAD,
				parsed->reg, parsed->base, parsed->displacement);
	else if (parsed->is_word && (opcode == 0x89 || opcode == 0x8b))
		instruction_add(instruction, EFFECT_OFFSET,
				opcode == 0x89 ? parsed->rm : parsed->reg,
				opcode == 0x89 ? parsed->reg : parsed->rm, 0);
	else if (parsed->is_word && opcode == 0x8d)
		instruction_add(instruction, EFFECT_OFFSET, parsed->reg, parsed->base,
				parsed->displacement);
	else if (parsed->is_word && (opcode == 0x81 || opcode == 0x83) &&
		 (parsed->extension == 0 || parsed->extension == 5))
		instruction_add(instruction, EFFECT_OFFSET, parsed->rm, parsed->rm,
				parsed->extension ? -parsed->immediate : parsed->immediate);
	else
		return false;
	return true;
}

/* The register that an ordinary instruction on more than a byte overwrites, or REGISTER_NONE. */
static unsigned int destination(const struct parsed *parsed)
{
	unsigned int opcode = parsed->opcode;

	if (opcode < 0x38)
		return (opcode & 7) == 1   ? parsed->rm
		       : (opcode & 7) == 3 ? parsed->reg
					   : REGISTER_NONE;
	if (opcode == 0x81 || opcode == 0x83)
		return parsed->extension == 7 ? REGISTER_NONE : parsed->rm;
	if (opcode == 0x89 || opcode == 0xc1 || opcode == 0xd1 || opcode == 0xd3 ||
	    opcode == 0xff || (opcode == 0xf7 && parsed->extension >> 1 == 1))
		return parsed->rm;
	if (opcode == 0x63 || opcode == 0x69 || opcode == 0x6b || opcode == 0x8b ||
	    opcode == 0x8d || opcode >> 4 == 0x14 || opcode == ESCAPED + 0xaf ||
	    (opcode & ~9U) == ESCAPED + 0xb6)
		return parsed->reg;
	return REGISTER_NONE;
}

bool x86_decode(const struct code *code, uint64_t image_vaddr, struct instruction *instruction)
{
	struct cursor cursor = code_cursor(code, image_vaddr, false);
	struct parsed parsed = { .architecture = code->architecture,
				 .reg = REGISTER_NONE,
				 .rm = REGISTER_NONE,
				 .base = REGISTER_NONE };
	size_t room = MIN(cursor.left, MAX_INSTRUCTION_SIZE);

	cursor = cursor_split(&cursor, room);
	if (!parse(&cursor, &parsed))
		return false;
	instruction->size = room - cursor.left;
	if (!interpret_flow(instruction, &parsed, image_vaddr + instruction->size) &&
	    !interpret_stack(instruction, &parsed) && !interpret_move(instruction, &parsed))
		instruction_clobber(instruction, destination(&parsed));
	return true;
}
