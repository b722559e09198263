/* Encodes counts and offered events, and adds up the readings of several CPUs. */
#include "perfdata/wire/counts.h"

/* Events are switched on one after another, so their times differ a little without any turns. */
#define LEAST_WHOLE_SHARE 0.998

void count_put(struct field_writer out, const struct count *count)
{
	put_string(out, count->name);
	put_string(out, count->unit);
	put_string(out, count->scale);
	put_u8(out, count->kind);
	put_u8(out, count->is_unasked);
	put_u8(out, count->is_unknown);
	put_u8(out, count->excluded_modes);
	put_u32(out, count->type);
	put_u64(out, count->config);
	put_u64(out, count->value);
	put_u64(out, count->enabled_ns);
	put_u64(out, count->running_ns);
}

bool count_next(struct cursor *cursor, struct count *count)
{
	if (!cursor->left)
		return false;
	count->name = cursor_string(cursor);
	count->unit = cursor_string(cursor);
	count->scale = cursor_string(cursor);
	count->kind = cursor_u8(cursor);
	count->is_unasked = cursor_u8(cursor);
	count->is_unknown = cursor_u8(cursor);
	count->excluded_modes = cursor_u8(cursor);
	count->type = cursor_u32(cursor);
	count->config = cursor_u64(cursor);
	count->value = cursor_u64(cursor);
	count->enabled_ns = cursor_u64(cursor);
	count->running_ns = cursor_u64(cursor);
	cursor->failed |= count->kind >= COUNT_KIND_LIMIT;
	return !cursor->failed;
}

/*
 * Each CPU is scaled by itself, since a little core may have fewer counters than a big one, and
 * counts at another rate. Say that a task runs for 6 s on a big core and 4 s on a little one. Its
 * event counts 600 in all 6 s on the first, and 100 in 2 s on the second. The sum is 600 + 200.
 * Nothing is made up for a CPU that lacks the event.
 */
void count_add_up(const struct cpu_count *cpus, size_t cpu_count, bool follows_tasks,
		  struct count *count)
{
	double present_ns = 0, chosen_ns = 0, possible_ns = 0, seen_ns = 0, scaled = 0;

	count->value = count->enabled_ns = count->running_ns = 0;
	for (const struct cpu_count *cpu = cpus; cpu < cpus + cpu_count; cpu++) {
		count->value += cpu->value;
		count->running_ns += cpu->running_ns;
		count->enabled_ns = follows_tasks ? MAX(count->enabled_ns, cpu->enabled_ns)
						  : count->enabled_ns + cpu->enabled_ns;
		present_ns += (double)cpu->present_ns;
	}
	for (const struct cpu_count *cpu = cpus; cpu < cpus + cpu_count; cpu++) {
		double share = present_ns > 0 ? (double)cpu->present_ns / present_ns : 0;
		double wanted_ns =
			follows_tasks ? share * (double)count->enabled_ns : (double)cpu->enabled_ns;

		chosen_ns += cpu->is_left_out ? 0 : wanted_ns;
		possible_ns += cpu->has_event ? wanted_ns : 0;
		if (!cpu->running_ns)
			continue;
		seen_ns += wanted_ns;
		scaled += (double)cpu->value * wanted_ns / (double)cpu->running_ns;
	}
	count->enabled_ns = (uint64_t)chosen_ns;
	count->is_unknown = possible_ns > 0 && !count->running_ns;
	if (seen_ns > 0 && (double)count->running_ns < LEAST_WHOLE_SHARE * possible_ns)
		count->value =
			(uint64_t)MIN(scaled * possible_ns / seen_ns + 0.5, (double)INT64_MAX);
	if ((double)count->running_ns >= LEAST_WHOLE_SHARE * (double)count->enabled_ns)
		count->running_ns = count->enabled_ns;
}

void offered_event_put(struct field_writer out, const struct offered_event *event)
{
	put_string(out, event->name);
	put_string(out, event->kind);
	put_string(out, event->cpus);
	put_u8(out, event->can_sample);
}

bool offered_event_next(struct cursor *cursor, struct offered_event *event)
{
	if (!cursor->left)
		return false;
	event->name = cursor_string(cursor);
	event->kind = cursor_string(cursor);
	event->cpus = cursor_string(cursor);
	event->can_sample = cursor_u8(cursor);
	return !cursor->failed;
}
