/* Parses a JIT's perf-PID.map and its jitdump. */
#include "jit_files.h"

#include "base/cursor.h"
#include "base/hash_map.h"
#include "base/text.h"
#include "symbol_text.h"

#define JITDUMP_MAGIC 0x4a695444
#define JITDUMP_HEADER_SIZE 40
#define JITDUMP_RECORD_HEADER_SIZE 16
#define JITDUMP_FLAG_ARCH_TIMESTAMP 1
#define JIT_CODE_LOAD 0
#define JIT_CODE_MOVE 1

void jit_map_parse(char *text, struct range_table *table)
{
	for (char *line; (line = text_next_line(&text));) {
		struct symbol symbol;

		if (symbol_text_take_hex(&line, &symbol.image_vaddr) &&
		    symbol_text_take_hex(&line, &symbol.size) && *line) {
			symbol.name = line;
			range_table_add(table, symbol, 0);
		}
	}
}

static void read_record(struct jit_dump *dump, uint32_t type, uint64_t time_ns, struct cursor body,
			struct hash_map *names)
{
	struct symbol symbol = { 0 };

	cursor_skip(&body, 4 + 4 + 8); /* pid, tid, vma */
	if (type == JIT_CODE_MOVE)
		cursor_skip(&body, 8); /* the old address */
	symbol.image_vaddr = cursor_u64(&body);
	symbol.size = cursor_u64(&body);
	struct hash_entry *name = hash_map_get(names, cursor_u64(&body), 0);

	symbol.name = type == JIT_CODE_LOAD ? cursor_string(&body) : name->pointer;
	if (body.failed || !symbol.name || symbol.size > UINT32_MAX)
		return;
	symbol.name = range_table_add(&dump->code, symbol, time_ns)->name;
	name->pointer = (void *)symbol.name;
	symbol.image_vaddr = JIT_LOAD_BIT | (uint64_t)dump->loads.count << 32;
	vector_push(&dump->loads, symbol);
}

bool jit_dump_parse(struct bytes file, struct jit_dump *dump)
{
	struct cursor cursor = cursor_over(file, file.size && file.data[0] == JITDUMP_MAGIC >> 24);
	AUTO_HASH_MAP names = { 0 }; /* by code index */
	uint32_t magic = cursor_u32(&cursor);

	cursor_skip(&cursor, 4); /* version */
	uint32_t header_size = cursor_u32(&cursor);

	cursor_skip(&cursor, 4 + 4 + 4 + 8); /* machine, padding, pid, time */
	dump->has_cycle_times = cursor_u64(&cursor) & JITDUMP_FLAG_ARCH_TIMESTAMP;
	cursor_skip(&cursor, (uint64_t)header_size - JITDUMP_HEADER_SIZE);
	if (magic != JITDUMP_MAGIC || cursor.failed)
		return false;
	while (cursor.left) {
		uint32_t type = cursor_u32(&cursor);
		uint64_t size = cursor_u32(&cursor);
		uint64_t time_ns = cursor_u64(&cursor);
		struct cursor body = cursor_split(&cursor, size - JITDUMP_RECORD_HEADER_SIZE);

		if (type == JIT_CODE_LOAD || type == JIT_CODE_MOVE)
			read_record(dump, type, time_ns, body, &names);
	}
	return true;
}

uint64_t jit_dump_offset(struct jit_dump *dump, uint64_t runtime_addr, enum range_choice choice,
			 uint64_t time_ns)
{
	const struct range *range = range_table_find(&dump->code, runtime_addr, choice, time_ns);

	if (!range)
		return runtime_addr;
	return dump->loads.items[range->number].image_vaddr + (runtime_addr - range->start);
}

void jit_dump_release(struct jit_dump *dump)
{
	range_table_release(&dump->code);
	vector_release(&dump->loads);
}
