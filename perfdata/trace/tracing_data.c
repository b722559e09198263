/*
 * Reads the formats of tracepoints, as far as where their fields lie. libtraceevent crashes or
 * hangs on some damaged formats, so it is kept out of the reader, and only prints: see printer.c.
 */
#include "perfdata/trace/tracing_data.h"

#include <ctype.h>

#include "base/text.h"
#include "perfdata/wire/writer_fields.h"

#define MAGIC "\027\010Dtracing"
#define TRACE_PAGE_SIZE 4096
#define MAX_SYSTEM_NAME 255

typedef VECTOR(struct tracepoint_field) field_list;

static enum field_kind kind_of(const char *type, bool is_array, uint32_t size)
{
	if (is_array)
		return strstr(type, "char") && !strstr(type, "unsigned") && !strchr(type, '*')
			       ? FIELD_TEXT
			       : FIELD_BYTES;
	if (size != 1 && size != 2 && size != 4 && size != 8)
		return FIELD_BYTES;
	return strchr(type, '*') || strcmp(type, "unsigned long ") == 0 ? FIELD_ADDRESS
									: FIELD_NUMBER;
}

static bool read_number(const char *text, const char *label, uint32_t *number)
{
	const char *found = strstr(text, label);
	uint64_t value = found ? strtoull(found + strlen(label), NULL, 10) : UINT64_MAX;

	*number = value;
	return value <= UINT16_MAX;
}

/* Takes the likes of "char comm[16];\toffset:8;\tsize:16;\tsigned:0;". */
static bool read_field(struct arena *storage, char *line, struct tracepoint_field *field)
{
	char *type = strsep(&line, ";");
	char *name_end = text_ends_with(type, "]") ? strrchr(type, '[') : strchr(type, '\0');
	bool is_array = strchr(type, '[');
	char *name = name_end;

	if (!line || !name || !read_number(line, "offset:", &field->offset) ||
	    !read_number(line, "size:", &field->size))
		return false;
	while (name > type && (isalnum((unsigned char)name[-1]) || name[-1] == '_'))
		name--;
	field->name = arena_strndup(storage, name, name_end - name);
	*name = '\0';
	if (text_starts_with(type, "__data_loc"))
		field->place = FIELD_DYNAMIC;
	else if (text_starts_with(type, "__rel_loc"))
		field->place = FIELD_RELATIVE;
	field->kind =
		kind_of(type, is_array || field->place != FIELD_FIXED || !field->size, field->size);
	field->is_signed = strstr(line, "signed:1");
	return *field->name && (field->place == FIELD_FIXED || field->size == 4);
}

static bool read_lines(struct arena *storage, const char *system, struct tracepoint *tracepoint,
		       field_list *fields)
{
	AUTO_FREE char *lines = xstrdup(tracepoint->format);
	char *rest = lines;
	const char *name = text_after(text_next_line(&rest) ?: "", "name: ");
	const char *id = text_after(text_next_line(&rest) ?: "", "ID: ");

	if (!name || !id || !text_to_u64(id, 10, &tracepoint->id))
		return false;
	tracepoint->name = arena_printf(storage, "%s:%s", system, name);
	for (char *line; (line = text_next_line(&rest)) && !text_starts_with(line, "print fmt:");) {
		struct tracepoint_field field = { .big_endian = tracepoint->big_endian };

		if (!text_starts_with(line, "field:"))
			continue;
		if (fields->count == MAX_TRACEPOINT_FIELDS ||
		    !read_field(storage, line + strlen("field:"), &field))
			return false;
		if (fields->count == tracepoint->common_count &&
		    text_starts_with(field.name, "common_"))
			tracepoint->common_count++;
		vector_push(fields, field);
	}
	return fields->count;
}

/* `tracepoint` comes with what all of them share. */
static bool read_format(struct tracing_data *data, const char *system, struct bytes text,
			struct tracepoint tracepoint)
{
	AUTO_FREE field_list fields = { 0 };

	if (text.size > MAX_FORMAT_SIZE || strlen(system) > MAX_SYSTEM_NAME)
		return false;
	tracepoint.format = arena_strndup(&data->storage, (const char *)text.data, text.size);
	if (!read_lines(&data->storage, system, &tracepoint, &fields))
		return false;
	tracepoint.field_count = fields.count;
	tracepoint.fields =
		arena_memdup(&data->storage, fields.items, fields.count * sizeof(*fields.items));
	hash_map_get(&data->by_id, tracepoint.id, 0)->pointer =
		arena_memdup(&data->storage, &tracepoint, sizeof(tracepoint));
	return true;
}

static bool read_system(struct tracing_data *data, const char *system, struct cursor *cursor,
			struct tracepoint shared)
{
	bool is_sound = true;

	for (uint32_t count = cursor_u32(cursor); count && !cursor->failed; count--)
		is_sound &=
			read_format(data, system, cursor_bytes(cursor, cursor_u64(cursor)), shared);
	return is_sound;
}

/* The header's own size of a long is the recorder's, which may be a 32-bit program. */
static uint8_t kernel_long_size(struct bytes header_page, uint8_t recorder_long_size)
{
	AUTO_FREE char *text = xstrndup((const char *)header_page.data, header_page.size);
	uint32_t size;

	if (!read_number(strstr(text, " commit;") ?: "", "size:", &size))
		size = recorder_long_size;
	return size == 4 ? 4 : 8;
}

static struct tracepoint read_header(struct cursor *cursor)
{
	struct bytes magic = cursor_bytes(cursor, strlen(MAGIC));
	struct tracepoint shared = { .kernel_strings = "" };

	cursor->failed |= memcmp(magic.data, MAGIC, magic.size) != 0;
	cursor_string(cursor); /* the version */
	shared.big_endian = cursor_u8(cursor);
	cursor->swap = shared.big_endian != HOST_IS_BIG_ENDIAN;
	shared.long_size = cursor_u8(cursor);
	cursor_skip(cursor, 4); /* the size of a page */
	cursor_string(cursor);	/* "header_page" */
	shared.long_size =
		kernel_long_size(cursor_bytes(cursor, cursor_u64(cursor)), shared.long_size);
	cursor_string(cursor); /* "header_event" */
	cursor_skip(cursor, cursor_u64(cursor));
	return shared;
}

bool tracing_data_read(struct tracing_data *data, struct bytes contents)
{
	struct cursor cursor = cursor_over(contents, false);
	struct tracepoint shared = read_header(&cursor);
	bool is_sound = read_system(data, "ftrace", &cursor, shared);

	for (uint32_t count = cursor_u32(&cursor); count && !cursor.failed; count--)
		is_sound &= read_system(data, cursor_string(&cursor), &cursor, shared);
	cursor_skip(&cursor, cursor_u32(&cursor)); /* kallsyms */

	struct bytes strings = cursor_bytes(&cursor, cursor_u32(&cursor));
	const char *kept = arena_strndup(&data->storage, (const char *)strings.data, strings.size);

	vector_for_each (entry, &data->by_id.entries)
		((struct tracepoint *)entry->pointer)->kernel_strings = kept;
	return is_sound && !cursor.failed;
}

const struct tracepoint *tracing_data_find(struct tracing_data *data, uint64_t id)
{
	const struct hash_entry *entry = hash_map_find(&data->by_id, id, 0);

	return entry ? entry->pointer : NULL;
}

static void put_text(struct field_writer out, const char *text)
{
	put_u64(out, strlen(text));
	buffer_append_string(out.buffer, text);
}

static void put_kernel_strings(struct field_writer out, const struct tracepoint *const *tracepoints,
			       size_t count)
{
	AUTO_HASH_MAP seen = { 0 };
	AUTO_BUFFER strings = { 0 };

	for (size_t i = 0; i < count; i++)
		if (!hash_map_get(&seen, (uintptr_t)tracepoints[i]->kernel_strings, 0)->number++)
			buffer_append_string(&strings, tracepoints[i]->kernel_strings);
	put_u32(out, strings.size);
	buffer_append(out.buffer, strings.data, strings.size);
}

void tracing_data_write(const struct tracepoint *const *tracepoints, size_t count,
			struct buffer *contents)
{
	struct field_writer out = fields_native(contents);
	size_t start = contents->size;
	unsigned int long_size = tracepoints[0]->long_size;
	/* A recording has none of ftrace's pages, but readers learn the size of a long from this.
	 */
	AUTO_FREE char *page = xasprintf("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
					 "\tfield: long commit;\toffset:8;\tsize:%u;\tsigned:1;\n"
					 "\tfield: char data;\toffset:%u;\tsize:%u;\tsigned:0;\n",
					 long_size, 8 + long_size, TRACE_PAGE_SIZE - 8 - long_size);

	put_string(out, MAGIC "0.6");
	put_u8(out, out.big_endian);
	put_u8(out, long_size);
	put_u32(out, TRACE_PAGE_SIZE);
	put_string(out, "header_page");
	put_text(out, page);
	put_string(out, "header_event");
	put_u64(out, 0);
	put_u32(out, 0); /* ftrace's own events */
	put_u32(out, count);
	for (size_t i = 0; i < count; i++) {
		const char *name = tracepoints[i]->name;

		buffer_append(contents, name, strcspn(name, ":"));
		put_u8(out, 0);
		put_u32(out, 1);
		put_text(out, tracepoints[i]->format);
	}
	put_u32(out, 0); /* kallsyms */
	put_kernel_strings(out, tracepoints, count);
	put_u64(out, 0); /* saved command lines */
	put_padding(out, start);
}

void tracing_data_release(struct tracing_data *data)
{
	hash_map_release(&data->by_id);
	arena_release(&data->storage);
}
