/* Reads /proc/PID/maps when a stack pointer lies in no mapping that is known yet. */
#include "stack_tops.h"

#include "base/clock.h"
#include "base/text.h"
#include "proc.h"

enum {
	MAX_PROCESSES = 256,
	/* Reading mappings takes at most this part of the time. */
	TIME_DIVISOR = 50,
	MAX_GUARD_SIZE = 1 << 20,
	/* The main thread's mapping grows down, so it is taken to begin this much lower. */
	MAIN_STACK_GROWTH = 1 << 20,
	THREAD_STACK_UNIT = 64 << 10,
	STAT_FIELDS_BEFORE_STACK = 25, /* after the name */
};

/* A program's first looks come together, as it starts its threads. */
#define CREDIT_NS (5 * NS_PER_SECOND)

struct region {
	uint64_t start, top;
	bool has_guard;
};

typedef VECTOR(struct region) region_list;

/* The arguments and the environment lie above this address, and are no frames. */
static uint64_t read_main_stack_top(uint32_t pid, uint64_t mapping_end)
{
	AUTO_FREE char *path = xasprintf("/proc/%" PRIu32 "/stat", pid);
	AUTO_FREE char *line = proc_read_line(path);
	const char *field = strrchr(line, ')');

	for (int i = 0; field && i <= STAT_FIELDS_BEFORE_STACK; i++)
		field = strchr(field + 1, ' ');
	return (field ? strtoull(field, NULL, 10) : 0) ?: mapping_end;
}

static void read_regions(uint32_t pid, region_list *regions)
{
	AUTO_FREE char *path = xasprintf("/proc/%" PRIu32 "/maps", pid);
	AUTO_LINE_READER reader = { 0 };
	uint64_t guard_end = 0;

	if (!line_reader_open(&reader, path))
		return;
	regions->count = 0;
	for (char *line, *rest; (line = line_reader_next(&reader));) {
		uint64_t start = strtoull(line, &rest, 16);
		uint64_t end = strtoull(rest + (*rest == '-'), &rest, 16);

		if (text_ends_with(rest, " [stack]"))
			vector_push(regions,
				    (struct region){ start - MAIN_STACK_GROWTH,
						     read_main_stack_top(pid, end), false });
		else if (text_starts_with(rest, " rw"))
			vector_push(regions, (struct region){ start, end, start == guard_end });
		else if (text_starts_with(rest, " ---") && end - start <= MAX_GUARD_SIZE)
			guard_end = end;
	}
}

static uint64_t depth_in(const region_list *regions, uint64_t stack_pointer)
{
	size_t after = sorted_upper_bound(regions->items, regions->count, start, stack_pointer);
	const struct region *region = after ? &regions->items[after - 1] : NULL;

	if (!region || stack_pointer >= region->top)
		return STACK_DEPTH_UNKNOWN;
	/* The kernel merges a thread's stack with the memory above it. Stacks have round sizes. */
	uint64_t round_top =
		region->start + roundup(stack_pointer + 1 - region->start, THREAD_STACK_UNIT);

	return (region->has_guard ? MIN(region->top, round_top) : region->top) - stack_pointer;
}

uint64_t stack_tops_find_depth(struct stack_tops *tops, uint32_t pid, uint64_t stack_pointer)
{
	struct hash_entry *entry = hash_map_find(&tops->processes, pid, 0);
	uint64_t depth = entry ? depth_in(entry->pointer, stack_pointer) : STACK_DEPTH_UNKNOWN;

	if (depth != STACK_DEPTH_UNKNOWN || monotonic_ns() + CREDIT_NS < tops->paid_until_ns)
		return depth;
	if (!entry) {
		if (tops->processes.entries.count == MAX_PROCESSES)
			stack_tops_release(tops);
		entry = hash_map_get(&tops->processes, pid, 0);
		entry->pointer = xcalloc(1, sizeof(region_list));
	}
	/* Time on the CPU: being kept waiting on a busy device is no cost of ours. */
	uint64_t before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	read_regions(pid, entry->pointer);
	tops->paid_until_ns = MAX(tops->paid_until_ns, monotonic_ns()) +
			      TIME_DIVISOR * (clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns);
	return depth_in(entry->pointer, stack_pointer);
}

void stack_tops_release(struct stack_tops *tops)
{
	vector_for_each (entry, &tops->processes.entries) {
		region_list *regions = entry->pointer;

		vector_release(regions);
		free(regions);
	}
	hash_map_release(&tops->processes);
}
