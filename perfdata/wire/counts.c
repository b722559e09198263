/* Encodes counts and offered events, and adds up the readings of several CPUs. */
#include "perfdata/wire/counts.h"

/*
 * A task's time on a CPU comes from another event, whose clock starts and stops a moment apart at
 * each switch. An event that takes turns has far less: at most 8/9, on a core with 8 counters.
 */
#define LEAST_WHOLE_SHARE 0.92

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
	uint64_t possible_ns = 0, seen_ns = 0;
	double scaled = 0;
	bool is_scaled = false;

	count->value = count->enabled_ns = count->running_ns = 0;
	for (const struct cpu_count *cpu = cpus; cpu < cpus + cpu_count; cpu++) {
		uint64_t wanted_ns = follows_tasks ? cpu->present_ns : cpu->enabled_ns;

		if (follows_tasks &&
		    (double)cpu->running_ns >= LEAST_WHOLE_SHARE * (double)wanted_ns)
			wanted_ns = cpu->running_ns;
		count->value += cpu->value;
		count->enabled_ns += wanted_ns;
		count->running_ns += cpu->running_ns;
		possible_ns += cpu->has_event ? wanted_ns : 0;
		is_scaled |= cpu->has_event && cpu->running_ns < wanted_ns;
		if (!cpu->running_ns)
			continue;
		seen_ns += wanted_ns;
		scaled += (double)cpu->value * (double)wanted_ns / (double)cpu->running_ns;
	}
	count->is_unknown = possible_ns && !seen_ns;
	if (is_scaled && seen_ns)
		count->value = (uint64_t)MIN(scaled * (double)possible_ns / (double)seen_ns + 0.5,
					     (double)INT64_MAX);
}

void offered_event_put(struct field_writer out, const struct offered_event *event)
{
	put_string(out, event->name);
	put_u8(out, event->kind);
	put_string(out, event->cpus);
	put_u8(out, event->can_sample);
}

bool offered_event_next(struct cursor *cursor, struct offered_event *event)
{
	if (!cursor->left)
		return false;
	event->name = cursor_string(cursor);
	event->kind = cursor_u8(cursor);
	event->cpus = cursor_string(cursor);
	event->can_sample = cursor_u8(cursor);
	cursor->failed |= event->kind >= OFFER_KIND_COUNT;
	return !cursor->failed;
}
