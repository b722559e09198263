/* Decodes the two forms of simpleperf's file feature. */
#include "simpleperf_files.h"

#include "base/text.h"

enum file_type {
	FILE_KERNEL,
	FILE_KERNEL_MODULE,
	FILE_ELF,
	FILE_DEX,
	FILE_JIT_MAP,
};

/* No module is this large, and no kernel loads one lower. */
#define LOWEST_MODULE_ADDR 0x10000000
#define NO_OFFSET UINT64_MAX

struct listed_file {
	const char *path;
	uint64_t type, min_vaddr, min_vaddr_offset;
};

static bool read_packed(struct cursor *entry, struct symbol_storage *storage,
			struct listed_file *file)
{
	file->path = cursor_string(entry);
	file->type = cursor_u32(entry);
	file->min_vaddr = cursor_u64(entry);
	for (uint32_t count = cursor_u32(entry); count && !entry->failed; count--) {
		struct recorded_symbol symbol;

		symbol.address = cursor_u64(entry);
		symbol.size = cursor_u32(entry);
		symbol.name = cursor_string(entry);
		vector_push(&storage->symbols, symbol);
	}
	if ((file->type == FILE_ELF || file->type == FILE_KERNEL_MODULE) && entry->left >= 8)
		file->min_vaddr_offset = cursor_u64(entry);
	return !entry->failed;
}

struct field {
	uint64_t number, value;
	struct cursor contents;
};

static bool next_field(struct cursor *message, struct field *field)
{
	enum {
		WIRE_VARINT = 0,
		WIRE_64_BITS = 1,
		WIRE_BYTES = 2,
		WIRE_32_BITS = 5
	};

	if (!message->left)
		return false;

	uint64_t key = cursor_uleb128(message);

	*field = (struct field){ .number = key >> 3 };
	switch (key & 7) {
	case WIRE_VARINT:
		field->value = cursor_uleb128(message);
		break;
	case WIRE_BYTES:
		field->contents = cursor_split(message, cursor_uleb128(message));
		break;
	case WIRE_64_BITS:
		cursor_skip(message, 8);
		break;
	case WIRE_32_BITS:
		cursor_skip(message, 4);
		break;
	default:
		message->failed = true;
	}
	return !message->failed;
}

static const char *field_text(const struct field *field, struct symbol_storage *storage)
{
	if (!field->contents.left)
		return "";
	return arena_strndup(&storage->names, (const char *)field->contents.next,
			     field->contents.left);
}

static bool read_protobuf_symbol(struct cursor *message, struct symbol_storage *storage)
{
	enum {
		ADDRESS = 1,
		SIZE = 2,
		NAME = 3
	};
	struct recorded_symbol symbol = { .name = "" };

	for (struct field field; next_field(message, &field);) {
		if (field.number == ADDRESS)
			symbol.address = field.value;
		else if (field.number == SIZE)
			symbol.size = field.value;
		else if (field.number == NAME)
			symbol.name = field_text(&field, storage);
	}
	if (*symbol.name)
		vector_push(&storage->symbols, symbol);
	return !message->failed;
}

static bool read_protobuf(struct cursor *message, struct symbol_storage *storage,
			  struct listed_file *file)
{
	enum {
		PATH = 1,
		TYPE = 2,
		MIN_VADDR = 3,
		SYMBOL = 4,
		ELF = 6,
		MODULE = 7
	};

	for (struct field field, offset; next_field(message, &field);) {
		if (field.number == PATH)
			file->path = field_text(&field, storage);
		else if (field.number == TYPE)
			file->type = field.value;
		else if (field.number == MIN_VADDR)
			file->min_vaddr = field.value;
		else if (field.number == SYMBOL && !read_protobuf_symbol(&field.contents, storage))
			return false;
		else if (field.number == ELF || field.number == MODULE)
			file->min_vaddr_offset =
				next_field(&field.contents, &offset) ? offset.value : 0;
	}
	return !message->failed;
}

bool simpleperf_file_take(struct cursor *table, bool is_protobuf, struct symbol_storage *storage,
			  struct symbols_event *event)
{
	struct cursor entry = cursor_split(table, cursor_u32(table));
	struct listed_file file = { .path = "", .min_vaddr_offset = NO_OFFSET };

	storage->symbols.count = 0;
	arena_release(&storage->names);
	if (!(is_protobuf ? read_protobuf : read_packed)(&entry, storage, &file))
		return false;
	*event = (struct symbols_event){ .path = file.path,
					 .symbols = storage->symbols.items,
					 .count = storage->symbols.count };
	/* A module's symbols come from kallsyms, unless simpleperf had the module's file. */
	if (file.type == FILE_KERNEL || (file.type == FILE_KERNEL_MODULE && event->count &&
					 event->symbols[0].address >= LOWEST_MODULE_ADDR)) {
		event->path = "[kernel.kallsyms]";
		event->is_kernel = true;
	} else if (file.type == FILE_DEX) {
		/* Its addresses are offsets in the file. */
		event->has_min_vaddr = event->has_min_vaddr_offset = true;
	} else if (file.type == FILE_JIT_MAP) {
		/* Under the name that perf gives a process's anonymous code. */
		event->path = arena_printf(&storage->names, "/tmp/%s", path_basename(file.path));
	} else if (file.type == FILE_ELF || file.type == FILE_KERNEL_MODULE) {
		event->has_min_vaddr = true;
		event->min_vaddr = file.min_vaddr;
		event->has_min_vaddr_offset = file.min_vaddr_offset != NO_OFFSET;
		event->min_vaddr_offset = event->has_min_vaddr_offset ? file.min_vaddr_offset : 0;
	}
	return true;
}

bool simpleperf_embedded_file_take(struct cursor *list, struct cursor *files,
				   struct symbol_storage *storage, struct contents_event *event)
{
	struct field entry;
	uint64_t size = 0;

	if (!next_field(list, &entry))
		return false;
	arena_release(&storage->names);
	event->path = NULL;
	/* An entry has one string and one number. */
	for (struct field field; next_field(&entry.contents, &field);) {
		if (field.contents.left)
			event->path = field_text(&field, storage);
		else
			size = field.value;
	}
	event->contents = cursor_bytes(files, size);
	return event->path && !entry.contents.failed && !files->failed;
}
