/* Finds a tracepoint's fields, and reads them from a payload. */
#include "perfdata/trace/tracepoint.h"

const struct tracepoint_field *tracepoint_field(const struct tracepoint *tracepoint,
						const char *name)
{
	for (size_t i = 0; tracepoint && i < tracepoint->field_count; i++)
		if (strcmp(tracepoint->fields[i].name, name) == 0)
			return &tracepoint->fields[i];
	return NULL;
}

struct bytes field_bytes(const struct tracepoint_field *field, struct bytes raw)
{
	struct cursor cursor = cursor_over(raw, field->big_endian);
	uint64_t size = field->size;

	cursor_skip(&cursor, field->offset);
	if (field->place != FIELD_FIXED) {
		uint32_t location = cursor_u32(&cursor);

		if (field->place == FIELD_DYNAMIC && !cursor.failed)
			cursor = cursor_over(raw, field->big_endian);
		cursor_skip(&cursor, location & 0xffff);
		size = location >> 16;
	} else if (!size) {
		size = cursor.left; /* An array of no size takes the rest. */
	}

	struct bytes contents = cursor_bytes(&cursor, size);

	return cursor.failed ? (struct bytes){ 0 } : contents;
}

bool tracepoint_fits(const struct tracepoint *tracepoint, struct bytes raw)
{
	for (size_t i = 0; i < tracepoint->field_count; i++)
		if (!field_bytes(&tracepoint->fields[i], raw).data)
			return false;
	return true;
}

const char *field_string(const struct tracepoint_field *field, struct bytes raw, char *text,
			 size_t size)
{
	struct bytes contents = { 0 };

	if (field && field->kind == FIELD_TEXT)
		contents = field_bytes(field, raw);
	size = MIN(size - 1, contents.size);
	if (size)
		memcpy(text, contents.data, size);
	text[size] = '\0';
	return text;
}

char *tracepoint_kernel_string(const struct tracepoint *tracepoint, uint64_t runtime_addr)
{
	AUTO_FREE char *label = xasprintf("0x%" PRIx64 " : \"", runtime_addr);
	const char *found = strstr(tracepoint->kernel_strings, label);

	if (!found)
		return NULL;
	found += strlen(label);
	return xstrndup(found, strcspn(found, "\"\n"));
}

bool field_append(const struct tracepoint_field *field, struct bytes raw, struct buffer *text)
{
	struct bytes contents = field_bytes(field, raw);
	int64_t number = field_number(field, raw);

	if (!contents.data)
		return false;
	switch (field->kind) {
	case FIELD_NUMBER:
		buffer_printf(text, field->is_signed ? "%" PRId64 : "%" PRIu64, number);
		break;
	case FIELD_ADDRESS:
		buffer_printf(text, "0x%" PRIx64, number);
		break;
	case FIELD_TEXT:
		buffer_append(text, contents.data,
			      strnlen((const char *)contents.data, contents.size));
		break;
	case FIELD_BYTES:
		buffer_append_string(text, "ARRAY[");
		for (size_t i = 0; i < contents.size; i++)
			buffer_printf(text, "%s%02x", i ? ", " : "", contents.data[i]);
		buffer_append_string(text, "]");
	}
	return true;
}
