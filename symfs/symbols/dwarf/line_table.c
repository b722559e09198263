/* Runs a unit's DWARF line program, and keeps each sequence's rows apart. */
#include "line_table.h"

#include <dwarf.h>

#include "base/cursor.h"

struct line_program {
	struct line_table *table;
	const struct debug_file *file;
	struct cursor code;

	uint8_t instruction_size, line_range, opcode_base;
	int8_t line_base;
	struct bytes operand_counts;

	struct line_row state;
	size_t first_row; /* of the sequence under way */
};

static const struct line_row initial_state = { .file = 1, .line = 1 };

static bool read_header(struct line_program *program, uint64_t offset)
{
	struct cursor section = cursor_over(program->file->lines, program->file->big_endian);

	cursor_skip(&section, offset);
	uint64_t length = cursor_u32(&section);
	size_t offset_size = length == UINT32_MAX ? 8 : 4;

	program->code = cursor_split(&section, offset_size == 8 ? cursor_u64(&section) : length);
	uint16_t version = cursor_u16(&program->code);

	if (version >= 5)
		cursor_skip(&program->code, 2); /* the sizes of addresses and segment selectors */
	struct cursor header =
		cursor_split(&program->code, cursor_word(&program->code, offset_size));

	program->instruction_size = cursor_u8(&header);
	cursor_skip(&header, version >= 4 ? 2 : 1); /* operations per instruction; is_stmt */
	program->line_base = (int8_t)cursor_u8(&header);
	program->line_range = cursor_u8(&header);
	program->opcode_base = cursor_u8(&header);
	program->operand_counts = cursor_bytes(&header, (uint64_t)program->opcode_base - 1);
	return !header.failed && version >= 2 && version <= 5 && program->line_range;
}

static void add_row(struct line_program *program)
{
	struct line_table *table = program->table;
	struct line_row row = program->state;

	row.image_vaddr &= program->file->address_mask;
	/* Of several rows at one address, the last describes the instruction. */
	if (table->rows.count > program->first_row &&
	    vector_last(&table->rows)->image_vaddr == row.image_vaddr)
		table->rows.count--;
	vector_push(&table->rows, row);
}

static void end_sequence(struct line_program *program)
{
	struct line_table *table = program->table;
	size_t first = program->first_row;

	if (table->rows.count > first &&
	    debug_file_has_code_at(program->file, table->rows.items[first].image_vaddr)) {
		struct address_range range = { table->rows.items[first].image_vaddr,
					       program->state.image_vaddr };

		range_map_add(&table->sequence_at, range, table->sequences.count);
		vector_push(&table->sequences,
			    (struct line_sequence){ range, first, table->rows.count - first });
		program->first_row = table->rows.count;
	}
	table->rows.count = program->first_row;
	program->state = initial_state;
}

static void run_extended_opcode(struct line_program *program)
{
	struct cursor operation = cursor_split(&program->code, cursor_uleb128(&program->code));
	uint8_t opcode = cursor_u8(&operation);

	if (opcode == DW_LNE_end_sequence)
		end_sequence(program);
	else if (opcode == DW_LNE_set_address)
		program->state.image_vaddr = cursor_word(&operation, operation.left);
}

/* A signed LEB128, modulo 2^32. */
static uint32_t read_line_step(struct cursor *code)
{
	size_t before = code->left;
	uint32_t step = (uint32_t)cursor_uleb128(code);
	size_t bits = 7 * (before - code->left);

	return bits && bits < 32 && step >> (bits - 1) ? step | UINT32_MAX << bits : step;
}

static void advance(struct line_program *program, uint64_t instructions)
{
	program->state.image_vaddr += instructions * program->instruction_size;
}

static void run_standard_opcode(struct line_program *program, uint8_t opcode)
{
	struct cursor *code = &program->code;

	switch (opcode) {
	case DW_LNS_copy:
		add_row(program);
		break;
	case DW_LNS_advance_pc:
		advance(program, cursor_uleb128(code));
		break;
	case DW_LNS_advance_line:
		program->state.line += read_line_step(code);
		break;
	case DW_LNS_set_file:
		program->state.file = (uint32_t)cursor_uleb128(code);
		break;
	case DW_LNS_const_add_pc:
		advance(program, (UINT8_MAX - program->opcode_base) / program->line_range);
		break;
	case DW_LNS_fixed_advance_pc:
		program->state.image_vaddr += cursor_u16(code);
		break;
	default:
		for (unsigned int i = 0; i < program->operand_counts.data[opcode - 1]; i++)
			cursor_uleb128(code);
	}
}

static void run_special_opcode(struct line_program *program, uint8_t opcode)
{
	int step = opcode - program->opcode_base;

	advance(program, step / program->line_range);
	program->state.line += (uint32_t)(program->line_base + step % program->line_range);
	add_row(program);
}

void line_table_read(struct line_table *table, const struct debug_file *file, Dwarf_Die *unit)
{
	struct line_program program = { .table = table, .file = file, .state = initial_state };
	Dwarf_Attribute attribute;
	Dwarf_Word offset;

	if (dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset) != 0 ||
	    !read_header(&program, offset))
		return;
	while (program.code.left) {
		uint8_t opcode = cursor_u8(&program.code);

		if (opcode >= program.opcode_base)
			run_special_opcode(&program, opcode);
		else if (opcode)
			run_standard_opcode(&program, opcode);
		else
			run_extended_opcode(&program);
	}
	range_map_seal(&table->sequence_at, FIRST_RANGE_WINS);
}

const struct line_row *line_table_find(const struct line_table *table, uint64_t image_vaddr)
{
	uint32_t number;

	if (!range_map_find(&table->sequence_at, image_vaddr, &number))
		return NULL;
	const struct line_sequence *sequence = &table->sequences.items[number];
	const struct line_row *rows = &table->rows.items[sequence->first_row];
	size_t after = sorted_upper_bound(rows, sequence->row_count, image_vaddr, image_vaddr);

	return after ? &rows[after - 1] : NULL;
}

void line_table_release(struct line_table *table)
{
	vector_release(&table->rows);
	vector_release(&table->sequences);
	range_map_release(&table->sequence_at);
}
