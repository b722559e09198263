/* Sorts the readings by what they measure, and counts the samples that frequencies apply to. */
#include "report/space/device_state.h"

#include <stdio.h>

#define WORK_STEP_NS (20 * NS_PER_MS)

void device_state_add_reading(struct device_state *state, const struct event *event)
{
	const struct gauge_event *read = &event->gauge;

	if (read->kind >= GAUGE_KIND_COUNT)
		return;
	uint32_t name = string_table_intern(&state->names, read->name);
	uint32_t number =
		hash_map_number(&state->gauge_numbers, (uint64_t)event->pid << 32 | event->cpu,
				(uint64_t)name << 8 | read->kind);

	if (number == state->gauges.count)
		vector_push(&state->gauges,
			    (struct gauge){ read->kind, event->pid, event->cpu,
					    string_table_get(&state->names, name),
					    .least = INT64_MAX, .most = INT64_MIN });
	struct gauge *gauge = &state->gauges.items[number];

	vector_push(&gauge->readings, (struct reading){ event->time_ns, read->value, read->limit });
	gauge->least = MIN(gauge->least, read->value);
	gauge->most = MAX(gauge->most, read->value);
	gauge->highest_limit = MAX(gauge->highest_limit, read->limit);
	state->has_frequencies |= read->kind == GAUGE_FREQUENCY;
}

void device_state_add_sample(struct device_state *state, const struct event *event, uint32_t thread)
{
	if (!state->has_frequencies)
		return;
	uint32_t number = hash_map_number(&state->work_numbers, (uint64_t)thread << 32 | event->cpu,
					  event->time_ns / WORK_STEP_NS);

	if (number == state->work.count)
		vector_push(&state->work, (struct work){ event->time_ns, thread, event->cpu, 0 });
	state->work.items[number].samples++;
}

static int compare_readings(const void *left, const void *right)
{
	return COMPARE(((const struct reading *)left)->time_ns,
		       ((const struct reading *)right)->time_ns);
}

static int compare_gauges(const void *left, const void *right)
{
	const struct gauge *a = left, *b = right;

	return COMPARE(a->kind, b->kind) ?: COMPARE(a->cpu, b->cpu) ?: COMPARE(a->pid, b->pid) ?: strcmp(a->name, b->name);
}

void device_state_finish(struct device_state *state)
{
	vector_for_each (gauge, &state->gauges)
		vector_sort(&gauge->readings, compare_readings);
	vector_sort(&state->gauges, compare_gauges);
}

const struct reading *gauge_reading_at(const struct gauge *gauge, uint64_t time_ns)
{
	size_t count =
		sorted_upper_bound(gauge->readings.items, gauge->readings.count, time_ns, time_ns);

	return &gauge->readings.items[count ? count - 1 : 0];
}

char *gauge_title(const struct gauge *gauge)
{
	if (gauge->kind == GAUGE_FREQUENCY)
		return xasprintf("CPU %" PRIu32 " frequency", gauge->cpu);
	if (gauge->kind == GAUGE_MEMORY)
		return xasprintf("Resident memory of %" PRIu32, gauge->pid);
	/* `merge` numbers the CPUs of each further machine after the last one's. */
	return gauge->cpu ? xasprintf("%s temperature, at CPU %" PRIu32, gauge->name, gauge->cpu)
			  : xasprintf("%s temperature", gauge->name);
}

struct gauge_text gauge_format(enum gauge_kind kind, double value)
{
	struct gauge_text result;

	if (kind == GAUGE_TEMPERATURE)
		snprintf(result.text, sizeof(result.text), "%.1f C", value / 1e3);
	else if (kind == GAUGE_MEMORY)
		snprintf(result.text, sizeof(result.text), "%.1f MB", value / 1e6);
	else if (value >= 999500)
		snprintf(result.text, sizeof(result.text), "%.2f GHz", value / 1e6);
	else
		snprintf(result.text, sizeof(result.text), "%.0f MHz", value / 1e3);
	return result;
}

void device_state_release(struct device_state *state)
{
	vector_for_each (gauge, &state->gauges)
		vector_release(&gauge->readings);
	vector_release(&state->gauges);
	vector_release(&state->work);
	hash_map_release(&state->gauge_numbers);
	hash_map_release(&state->work_numbers);
	string_table_release(&state->names);
}
