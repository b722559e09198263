/* A set of values is one string, in which a separator follows each value. */
#include "field_values.h"

#include "report/query/sample_fields.h"

#define SEPARATOR "\037"

struct field_key {
	const struct tracepoint_field *field;
	bool is_whole_text;
	/* " NAME=", where the format prints the field under its name, such as a state as "D". */
	const char *label;
};

/* What follows the label, which has no space before it at the start of the text. */
static const char *after_label(const char *text, const char *label)
{
	size_t length = strlen(label);

	if (strncmp(text, label + 1, length - 1) == 0)
		return text + length - 1;
	text = strstr(text, label);
	return text ? text + length : NULL;
}

static struct field_key find_key(const char *word, const struct event_source *source,
				 struct arena *storage)
{
	struct field_key key = { sort_field_of(word, source), strcmp(word, WHOLE_TRACE_KEY) == 0,
				 NULL };

	if (key.field && key.field->kind != FIELD_TEXT) {
		const char *label = arena_printf(storage, " %s=", key.field->name);
		const char *format = strstr(source->tracepoint->format, "print fmt: \"");

		if (format && after_label(strchr(format, '"') + 1, label))
			key.label = label;
	}
	return key;
}

static void append_value(struct buffer *set, const struct field_key *key, struct bytes raw,
			 const char *text)
{
	const char *printed = key->label ? after_label(text, key->label) : NULL;
	size_t start = set->size;

	if (key->is_whole_text) {
		buffer_append_string(set, text);
	} else if (printed) {
		size_t length = strcspn(printed, " ");

		buffer_append(set, printed, length - (length && printed[length - 1] == ','));
	} else if (key->field && !field_append(key->field, raw, set)) {
		buffer_append_string(set, "?");
	}
	for (; start < set->size; start++)
		if (set->data[start] == *SEPARATOR)
			set->data[start] = ' ';
	buffer_append_string(set, SEPARATOR);
}

uint32_t *field_values_compute(struct overhead *overhead, const struct selection *selection)
{
	const struct profile *profile = overhead->profile;
	const struct sort_order *order = &overhead->query->order;
	struct selected_samples samples = { profile, selection };
	struct field_key keys[MAX_FIELD_KEYS];
	AUTO_ARENA labels = { 0 };
	AUTO_BUFFER set = { 0 };
	bool needs_text = false;

	if (!order->field_count)
		return NULL;
	for (size_t i = 0; i < order->field_count; i++) {
		keys[i] = find_key(order->fields[i],
				   &profile->info->sources.items[overhead->source], &labels);
		needs_text |= keys[i].is_whole_text || keys[i].label;
	}

	AUTO(field_printer) *printer = sample_fields_printer(&samples);
	uint32_t *sets = xcalloc(profile->samples.count, sizeof(*sets));

	vector_for_each (number, &selection->samples) {
		const char *text = needs_text ? field_printer_next(printer) : "";

		buffer_truncate(&set, 0);
		for (size_t i = 0; i < order->field_count; i++)
			append_value(&set, &keys[i], profile->payloads.items[*number], text);
		sets[*number] = string_table_intern(&overhead->field_values, buffer_string(&set));
	}
	return sets;
}

const char *field_values_cell(const struct overhead *overhead, uint32_t set, enum sort_key key,
			      struct buffer *scratch)
{
	const char *value = string_table_get(&overhead->field_values, set);

	for (enum sort_key earlier = SORT_FIRST_FIELD; earlier < key; earlier++)
		value += strcspn(value, SEPARATOR) + 1;
	buffer_append(scratch, value, strcspn(value, SEPARATOR));
	return buffer_string(scratch);
}
