/*
 * Reads Go's table of functions. A sorted directory leads to a record for each function. The record
 * points at "value tables", each of which gives a number for every instruction: the frame's size,
 * the file, the line, or the entry in the function's tree of inlined calls.
 */
#include "symfs/elf/go_table.h"

#include "go_module.h"

#define MAX_INLINE_DEPTH 256
#define MAX_TEXT_SECTIONS 1024
#define FLAG_TOP_FRAME 1
#define FLAG_SETS_STACK_POINTER 2
#define VALUE_TABLE_OF_INLINES 2
#define DATA_OF_INLINES 3

/* Words of the description. Releases add fields before the base of the functions' data. */
#define WORD_OF_TEXT 22
#define FIRST_WORD_FOR_DATA_BASE 38
#define LAST_WORD_FOR_DATA_BASE 50
#define TREES_TO_PROVE_DATA_BASE 16

/* A large program's code is cut into sections, and a C linker may put stubs between them. */
struct text_section {
	uint64_t text_offset, image_vaddr;
};

struct go_table {
	struct go_module module;
	uint64_t names_vaddr, units_vaddr, files_vaddr, values_vaddr, records_vaddr;
	uint64_t directory_vaddr;
	size_t function_count;
	uint64_t data_base_vaddr; /* 0 if it is unknown, or the layout has none */
	VECTOR(struct text_section) text;
	/* The file's own bytes, cut after their last NUL, so that every offset gives a string. */
	struct bytes names, files;
	VECTOR(struct source_frame) frames;
};

/* What a function's record holds. All but the flags are offsets. */
struct record {
	uint32_t name, frame_sizes, files, lines, unit, inlines;
	uint8_t flags;
	uint64_t inline_tree_vaddr;
};

static uint32_t u32_at(const struct go_table *table, uint64_t image_vaddr, uint64_t index)
{
	struct cursor cursor = go_module_cursor(&table->module, image_vaddr + 4 * index);

	return cursor_u32(&cursor);
}

static struct bytes strings_at(const struct go_table *table, uint64_t image_vaddr)
{
	struct bytes bytes = elf_file_bytes_at(table->module.file, image_vaddr);

	while (bytes.size && bytes.data[bytes.size - 1])
		bytes.size--;
	return bytes;
}

static const char *string_in(struct bytes strings, uint32_t offset)
{
	return offset < strings.size && strings.data[offset] ? (const char *)strings.data + offset
							     : NULL;
}

/* The directory has a start and a record's offset for each function, and then the code's end. */
static uint64_t directory_field(const struct go_table *table, uint64_t index)
{
	return table->module.version >= GO_1_18
		       ? u32_at(table, table->directory_vaddr, index)
		       : go_module_word(&table->module, table->directory_vaddr, index);
}

static uint64_t function_start(const struct go_table *table, size_t index)
{
	uint64_t start = directory_field(table, 2 * index);
	size_t after = sorted_upper_bound(table->text.items, table->text.count, text_offset, start);
	const struct text_section *section = after ? &table->text.items[after - 1] : NULL;

	return section ? section->image_vaddr + start - section->text_offset : start;
}

static uint64_t find_inline_tree(const struct go_table *table, uint64_t data_vaddr)
{
	const struct go_module *module = &table->module;

	if (module->version < GO_1_18)
		return go_module_word(module, roundup(data_vaddr, module->word_size),
				      DATA_OF_INLINES);
	uint32_t offset = u32_at(table, data_vaddr, DATA_OF_INLINES);

	return offset == UINT32_MAX || !table->data_base_vaddr ? 0
							       : table->data_base_vaddr + offset;
}

static struct record read_record(const struct go_table *table, uint64_t record_vaddr)
{
	enum go_version version = table->module.version;
	struct cursor cursor = go_module_cursor(&table->module, record_vaddr);
	size_t size = cursor.left;
	struct record record = { 0 };

	cursor_skip(&cursor, version >= GO_1_18 ? 4 : table->module.word_size); /* its start */
	record.name = cursor_u32(&cursor);
	cursor_skip(&cursor, 8); /* of arguments and deferred calls */
	record.frame_sizes = cursor_u32(&cursor);
	record.files = cursor_u32(&cursor);
	record.lines = cursor_u32(&cursor);
	/* The rest changed several times under the oldest layout's one number. */
	if (version == GO_1_2)
		return record;
	uint32_t value_table_count = cursor_u32(&cursor);

	record.unit = cursor_u32(&cursor);
	cursor_skip(&cursor, version >= GO_1_20 ? 5 : 1); /* its first line, and its kind */
	record.flags = cursor_u8(&cursor);
	cursor_skip(&cursor, 1);
	uint8_t data_count = cursor_u8(&cursor);
	struct cursor value_tables = cursor_split(&cursor, 4 * (uint64_t)value_table_count);

	cursor_array(&value_tables, VALUE_TABLE_OF_INLINES, 4);
	record.inlines = cursor_u32(&value_tables);
	if (data_count > DATA_OF_INLINES && !cursor.failed)
		record.inline_tree_vaddr =
			find_inline_tree(table, record_vaddr + size - cursor.left);
	return record;
}

/*
 * A value table is pairs of varints: a signed change to the value, which starts at -1, and the
 * length of the run. So 02 04 10 20 00 gives 0 for 4 units of code, and then 8 for 32 units.
 */
static bool find_run(const struct go_table *table, uint32_t offset, const struct symbol *function,
		     uint64_t image_vaddr, struct go_run *run)
{
	struct cursor cursor = go_module_cursor(&table->module, table->values_vaddr + offset);

	*run = (struct go_run){ .end_vaddr = function->image_vaddr, .value = -1 };
	for (bool is_first = true; offset; is_first = false) {
		uint32_t change = cursor_uleb128(&cursor);
		uint32_t length = change || is_first ? cursor_uleb128(&cursor) : 0;

		if (cursor.failed || (!change && !is_first))
			break;
		run->value = (int32_t)((uint32_t)run->value + (-(change & 1) ^ (change >> 1)));
		run->start_vaddr = run->end_vaddr;
		run->end_vaddr += (uint64_t)length * table->module.instruction_unit;
		if (image_vaddr < run->end_vaddr)
			return true;
	}
	return false;
}

static int32_t find_value(const struct go_table *table, uint32_t offset,
			  const struct symbol *function, uint64_t image_vaddr)
{
	struct go_run run;

	return find_run(table, offset, function, image_vaddr, &run) ? run.value : -1;
}

size_t go_table_function_count(const struct go_table *table)
{
	return table->function_count;
}

bool go_table_function_at(const struct go_table *table, size_t index, struct go_function *function)
{
	uint64_t record_vaddr = table->records_vaddr + directory_field(table, 2 * index + 1);
	uint64_t start = function_start(table, index), end = function_start(table, index + 1);
	struct record record = read_record(table, record_vaddr);

	*function = (struct go_function){
		.symbol = { start, end - start, string_in(table->names, record.name) },
		.is_top_frame = record.flags & FLAG_TOP_FRAME,
		.sets_stack_pointer = record.flags & FLAG_SETS_STACK_POINTER,
		.record_vaddr = record_vaddr,
	};
	return function->symbol.name && start < end;
}

bool go_table_find_function(const struct go_table *table, uint64_t image_vaddr,
			    struct go_function *function)
{
	size_t low = 0, high = table->function_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (function_start(table, middle) <= image_vaddr)
			low = middle + 1;
		else
			high = middle;
	}
	return low && go_table_function_at(table, low - 1, function) &&
	       image_vaddr - function->symbol.image_vaddr < function->symbol.size;
}

bool go_table_find_frame_size(const struct go_table *table, const struct go_function *function,
			      uint64_t image_vaddr, struct go_run *size)
{
	return find_run(table, read_record(table, function->record_vaddr).frame_sizes,
			&function->symbol, image_vaddr, size) &&
	       size->value >= 0;
}

static const char *find_file(const struct go_table *table, const struct record *record,
			     int32_t number)
{
	if (number < 0)
		return NULL;
	return string_in(table->files, u32_at(table, table->units_vaddr,
					      (uint64_t)record->unit + (uint32_t)number));
}

struct inlined_call {
	uint32_t name;
	uint32_t call_offset; /* of an instruction that has the position of the call */
};

static struct inlined_call read_inlined_call(const struct go_table *table,
					     const struct record *record, uint32_t index)
{
	bool is_short = table->module.version >= GO_1_20;
	uint64_t name_at = is_short ? 4 * (uint64_t)index + 1 : 5 * (uint64_t)index + 3;

	return (struct inlined_call){ u32_at(table, record->inline_tree_vaddr, name_at),
				      u32_at(table, record->inline_tree_vaddr, name_at + 1) };
}

size_t go_table_find_source(struct go_table *table, uint64_t image_vaddr,
			    const struct source_frame **frames)
{
	struct go_function found;
	const struct symbol *function = &found.symbol;

	*frames = NULL;
	if (!go_table_find_function(table, image_vaddr, &found))
		return 0;
	struct record record = read_record(table, found.record_vaddr);

	for (table->frames.count = 0; table->frames.count < MAX_INLINE_DEPTH;) {
		int32_t line = find_value(table, record.lines, function, image_vaddr);
		int32_t file = find_value(table, record.files, function, image_vaddr);
		int32_t index = find_value(table, record.inlines, function, image_vaddr);

		if (line < 0)
			break;
		vector_push(&table->frames,
			    (struct source_frame){ function->name, find_file(table, &record, file),
						   line });
		if (index < 0 || !record.inline_tree_vaddr) {
			*frames = table->frames.items;
			return table->frames.count;
		}
		struct inlined_call call = read_inlined_call(table, &record, index);

		vector_last(&table->frames)->function = string_in(table->names, call.name);
		image_vaddr = function->image_vaddr + call.call_offset;
	}
	return 0;
}

/* Whether the first trees of inlined calls make sense with the present base. */
static bool inline_trees_are_sound(const struct go_table *table)
{
	size_t sound = 0;

	for (size_t i = 0; i < table->function_count && sound < TREES_TO_PROVE_DATA_BASE; i++) {
		struct go_function function;
		bool is_whole = go_table_function_at(table, i, &function);
		struct record record = read_record(table, function.record_vaddr);

		if (!is_whole || !record.inline_tree_vaddr)
			continue;
		struct inlined_call call = read_inlined_call(table, &record, 0);

		if (!call.name || !string_in(table->names, call.name) ||
		    table->names.data[call.name - 1] || call.call_offset >= function.symbol.size)
			return false;
		sound++;
	}
	return sound;
}

/* The list is a slice (pointer, length, capacity) of triples: offset, end and address. */
static bool read_text_sections(struct go_table *table, uint64_t word)
{
	const struct go_module *module = &table->module;
	uint64_t list_vaddr = go_module_word(module, module->data_vaddr, word);
	uint64_t count = go_module_word(module, module->data_vaddr, word + 1);

	if (count > MAX_TEXT_SECTIONS ||
	    count != go_module_word(module, module->data_vaddr, word + 2) ||
	    go_module_word(module, list_vaddr, 2) != table->text.items[0].image_vaddr)
		return false;
	for (uint64_t i = 1; i < count; i++)
		vector_push(&table->text,
			    (struct text_section){ go_module_word(module, list_vaddr, 3 * i),
						   go_module_word(module, list_vaddr, 3 * i + 2) });
	return true;
}

/* From Go 1.18 on the table has offsets in place of pointers, and the description their bases. */
static bool find_bases(struct go_table *table, uint64_t text_in_header)
{
	const struct go_module *module = &table->module;
	uint64_t text_vaddr = module->data_vaddr
				      ? go_module_word(module, module->data_vaddr, WORD_OF_TEXT)
				      : text_in_header;

	vector_push(&table->text, (struct text_section){ 0, text_vaddr });
	for (uint64_t word = FIRST_WORD_FOR_DATA_BASE;
	     module->data_vaddr && word <= LAST_WORD_FOR_DATA_BASE; word++) {
		table->data_base_vaddr = go_module_word(module, module->data_vaddr, word);
		if (inline_trees_are_sound(table)) {
			if (!read_text_sections(table, word + 1))
				read_text_sections(table, word + 2);
			break;
		}
		table->data_base_vaddr = 0;
	}
	return text_vaddr;
}

static bool read_header(struct go_table *table)
{
	const struct go_module *module = &table->module;
	uint64_t start = module->table_vaddr, fields = start + GO_HEADER_START_SIZE;
	uint64_t count = go_module_word(module, fields, 0);

	if (module->version == GO_1_2) {
		table->names_vaddr = table->files_vaddr = start;
		table->values_vaddr = table->records_vaddr = start;
		table->directory_vaddr = fields + module->word_size;
		table->units_vaddr =
			start + u32_at(table,
				       table->directory_vaddr + (2 * count + 1) * module->word_size,
				       0);
	} else {
		uint64_t first = module->version >= GO_1_18 ? 3 : 2;

		table->names_vaddr = start + go_module_word(module, fields, first);
		table->units_vaddr = start + go_module_word(module, fields, first + 1);
		table->files_vaddr = start + go_module_word(module, fields, first + 2);
		table->values_vaddr = start + go_module_word(module, fields, first + 3);
		table->records_vaddr = start + go_module_word(module, fields, first + 4);
		table->directory_vaddr = table->records_vaddr;
	}
	if (!count || count > go_module_cursor(module, table->directory_vaddr).left / 8)
		return false;
	table->function_count = count;
	table->names = strings_at(table, table->names_vaddr);
	table->files = strings_at(table, table->files_vaddr);
	return module->version < GO_1_18 || find_bases(table, go_module_word(module, fields, 2));
}

struct go_table *go_table_open(const struct elf_file *file)
{
	AUTO(go_table) *table = xcalloc(1, sizeof(*table));

	return go_module_find(&table->module, file) && read_header(table) ? TAKE(table) : NULL;
}

void go_table_destroy(struct go_table *table)
{
	if (!table)
		return;
	go_module_release(&table->module);
	vector_release(&table->text);
	vector_release(&table->frames);
	free(table);
}

struct go_table *elf_file_go_table(struct elf_file *file)
{
	if (file && !file->tried_go_table) {
		file->tried_go_table = true;
		file->go_table = go_table_open(file);
	}
	return file ? file->go_table : NULL;
}
