/* A tracepoint's id differs between kernels, and its fields name tasks and CPUs by number. */
#include "merge_fields.h"

#include "base/text.h"

/* The reader has checked that a format starts with the lines of its name and id. */
static const char *after_id(const struct tracepoint *tracepoint)
{
	const char *line = strstr(tracepoint->format, "ID: ");

	return line + strcspn(line, "\r\n");
}

struct event_source merge_fields_adapt(const struct merge_input *input,
				       const struct event_source *source, struct arena *storage)
{
	struct event_source adapted = *source;

	if (!source->tracepoint || !input->boot)
		return adapted;

	struct tracepoint *copy = arena_memdup(storage, source->tracepoint, sizeof(*copy));
	char *format = arena_strdup(storage, copy->format);

	for (char *at = format; (at = strstr(at, "%p")); at++) {
		if (at[2] && strchr("sSfF", at[2])) {
			at[1] = 'l';
			at[2] = 'x';
		}
	}
	copy->format = format;
	adapted.tracepoint = copy;
	return adapted;
}

bool merge_fields_agree(const struct tracepoint *a, const struct tracepoint *b)
{
	return strcmp(a->name, b->name) == 0 && strcmp(after_id(a), after_id(b)) == 0;
}

static void change_id(struct event_source *source, uint64_t id, struct arena *storage)
{
	source->attr.config = id;
	if (!source->tracepoint)
		return;

	struct tracepoint *copy = arena_memdup(storage, source->tracepoint, sizeof(*copy));

	copy->id = id;
	copy->format = arena_printf(storage, "name: %s\nID: %" PRIu64 "%s",
				    strchr(copy->name, ':') + 1, id, after_id(source->tracepoint));
	source->tracepoint = copy;
}

void merge_fields_separate_ids(struct merge_plan *plan)
{
	AUTO_HASH_MAP taken = { 0 };
	uint64_t unused = UINT16_MAX; /* A payload has 16 bits for it. */

	vector_for_each (source, &plan->info.sources) {
		if (source->attr.type != PERF_TYPE_TRACEPOINT)
			continue;
		while (hash_map_get(&taken, source->attr.config, 0)->number++)
			change_id(source, unused--, &plan->names);
	}
}

/* "pid", "next_pid", "common_pid", "tgid". */
static bool holds_task(const struct tracepoint_field *field)
{
	return field->kind == FIELD_NUMBER && field->size == sizeof(uint32_t) &&
	       (text_ends_with(field->name, "pid") || text_ends_with(field->name, "tgid"));
}

/* "cpu", "target_cpu", "cpu_id". */
static bool holds_cpu(const struct tracepoint_field *field)
{
	return field->kind == FIELD_NUMBER && field->size == sizeof(uint32_t) &&
	       (strcmp(field->name, "cpu") == 0 || text_ends_with(field->name, "_cpu") ||
		strcmp(field->name, "cpu_id") == 0);
}

void merge_fields_survey(struct merge_input *input, const struct event *sample)
{
	const struct tracepoint *tracepoint = input->info->sources.items[sample->source].tracepoint;
	int64_t id;

	for (size_t i = 0; tracepoint && i < tracepoint->field_count; i++)
		if (holds_task(&tracepoint->fields[i]) &&
		    field_read(&tracepoint->fields[i], sample->sample.raw, &id))
			hash_map_get(&input->ids, (uint32_t)id, 0)->number = (uint32_t)id;
}

static void convert_field(const struct tracepoint_field *field, struct merge_input *input,
			  struct buffer *payload)
{
	int64_t value;

	if (!field_read(field, buffer_bytes(payload), &value))
		return;

	uint32_t number = value;
	const struct hash_entry *id =
		holds_task(field) ? hash_map_find(&input->ids, number, 0) : NULL;

	if (id)
		number = id->number;
	else if (holds_cpu(field) && number < input->info->cpu_count)
		number += input->first_cpu;
	else
		return;
	memcpy(payload->data + field->offset, &number, sizeof(number));
}

struct bytes merge_fields_convert(const struct tracepoint *tracepoint, struct merge_input *input,
				  struct bytes raw, struct buffer *copy)
{
	uint16_t id = tracepoint->id;

	buffer_truncate(copy, 0);
	buffer_append(copy, raw.data, raw.size);
	if (raw.size >= sizeof(id))
		memcpy(copy->data, &id, sizeof(id)); /* common_type */
	for (size_t i = 0; input->boot && i < tracepoint->field_count; i++)
		convert_field(&tracepoint->fields[i], input, copy);
	return buffer_bytes(copy);
}
