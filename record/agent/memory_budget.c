/*
 * Sizes the rings by the memory that is there. A ring belongs to no process's account, so a ring
 * that is too large makes the kernel kill somebody else.
 */
#include "memory_budget.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "link.h"
#include "proc.h"

enum {
	SAMPLE_RING_SIZE = 512 << 10,
	STACK_RING_SIZE = 4 << 20,
	SIDE_RING_SIZE = 512 << 10,
	TRACE_RING_SIZE = 4 << 20,
	/* Switches and wake-ups in a second on a busy CPU. */
	SCHEDULING_FREQUENCY = 16000,
	SMALLEST_RING_SIZE = 16 << 10,
	LARGEST_RING_SIZE = 1 << 30,
	/* By default, the rings of samples together take at most this part of all memory. */
	TOTAL_DIVISOR = 32,
	/* All the rings take at most this part of what is spare, or twice that if -m asks for it.
	 */
	SPARE_DIVISOR = 4,
	LINK_DIVISOR = 16,
	SMALLEST_LINK_BUDGET = 256 << 10,
	LARGEST_LINK_BUDGET = 32 << 20,
};

/* Returns UINT64_MAX if there is no such line. */
static uint64_t meminfo_bytes(const struct buffer *meminfo, const char *label)
{
	const char *line = strstr(buffer_string(meminfo), label);

	return line ? strtoull(line + strlen(label), NULL, 10) << 10 : UINT64_MAX;
}

struct memory_state memory_state_read(void)
{
	AUTO_BUFFER meminfo = { 0 };

	if (!proc_read(&meminfo, "/proc/meminfo"))
		return (struct memory_state){ UINT64_MAX, UINT64_MAX };
	uint64_t available = meminfo_bytes(&meminfo, "\nMemAvailable:");
	uint64_t only_movable = meminfo_bytes(&meminfo, "\nCmaFree:");

	/* Before Linux 3.14. The page cache holds running code too, so only half of it counts. */
	if (available == UINT64_MAX)
		available = meminfo_bytes(&meminfo, "\nMemFree:") +
			    meminfo_bytes(&meminfo, "\nInactive(file):") / 2;
	if (only_movable != UINT64_MAX)
		available -= MIN(available, only_movable);
	return (struct memory_state){ meminfo_bytes(&meminfo, "MemTotal:"), available };
}

void memory_offer_agent_first(void)
{
	static const char highest[] = "1000";
	AUTO_CLOSE int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);

	if (score < 0 || write(score, highest, strlen(highest)) < 0)
		link_note("the agent cannot ask to be killed first if memory runs out (%s)",
			  strerror(errno));
}

size_t memory_budget_for_link(struct memory_state memory)
{
	return MAX(MIN(memory.spare / LINK_DIVISOR, LARGEST_LINK_BUDGET), SMALLEST_LINK_BUDGET);
}

static size_t round_up_to_ring(uint64_t wanted)
{
	size_t size = MAX(SMALLEST_RING_SIZE, sysconf(_SC_PAGESIZE));

	while (size < wanted && size < LARGEST_RING_SIZE)
		size *= 2;
	return size;
}

/* On a busy device, the agent can be kept from its rings for a tenth of a second. */
static uint64_t ample_size(const struct ring_needs *needs)
{
	uint64_t frequency = MAX(needs->frequency, needs->has_wakers ? SCHEDULING_FREQUENCY : 0);

	if (!needs->stack_copy_size && !needs->has_wakers)
		return SAMPLE_RING_SIZE;
	return MAX(STACK_RING_SIZE, needs->stack_copy_size * frequency / 8);
}

static void limit_side_ring(size_t *size, size_t limit)
{
	*size = MIN(*size, round_up_to_ring(limit));
}

struct ring_sizes ring_sizes_wanted(const struct ring_needs *needs, struct memory_state memory)
{
	uint64_t share = memory.total / TOTAL_DIVISOR / needs->cpu_count;
	uint64_t wanted = needs->asked_size ?: MIN(ample_size(needs), share / 2);
	struct ring_sizes sizes = {
		.tasks = SIDE_RING_SIZE,
		.switches = needs->has_switches ? SIDE_RING_SIZE : 0,
		.traces = round_up_to_ring(needs->asked_size ?: MIN(TRACE_RING_SIZE, share / 4)),
		.trace_ring_count = needs->trace_ring_count,
		.fewest_for_samples = round_up_to_ring(2 * needs->stack_copy_size)
	};

	sizes.samples = MAX(round_up_to_ring(wanted), sizes.fewest_for_samples);
	/* -m also helps a recording that loses mappings or switches. With wakers, it has
	 * everyone's. */
	if (needs->asked_size || needs->has_wakers) {
		sizes.tasks = MAX(sizes.tasks, needs->asked_size ? sizes.samples / 4 : 0);
		sizes.switches = sizes.switches ? MAX(sizes.switches, sizes.samples / 4) : 0;
	}
	limit_side_ring(&sizes.tasks, sizes.samples / 2);
	limit_side_ring(&sizes.switches, sizes.samples);
	sizes.wakeups = sizes.switches;
	limit_side_ring(&sizes.wakeups, sizes.switches / 2);
	return sizes;
}

/* Switches go first: an ordinary user may lock 516 KB for each CPU, and samples matter more. */
bool ring_sizes_shrink(struct ring_sizes *sizes)
{
	if (sizes->trace_ring_count && sizes->traces > round_up_to_ring(sizes->samples)) {
		sizes->traces /= 2;
		return true;
	}
	if (sizes->switches <= round_up_to_ring(sizes->samples / 4)) {
		if (sizes->samples / 2 < sizes->fewest_for_samples)
			return false;
		sizes->samples /= 2;
	}
	limit_side_ring(&sizes->tasks, sizes->samples / 2);
	limit_side_ring(&sizes->switches, sizes->samples / 4);
	limit_side_ring(&sizes->wakeups, sizes->switches / 2);
	return true;
}

static uint64_t total_size(const struct ring_sizes *sizes, size_t cpu_count)
{
	return ((uint64_t)sizes->samples + sizes->tasks + sizes->switches + sizes->wakeups +
		sizes->traces * sizes->trace_ring_count) *
	       cpu_count;
}

void ring_sizes_fit(struct ring_sizes *sizes, const struct ring_needs *needs,
		    struct memory_state memory)
{
	uint64_t budget = memory.spare / SPARE_DIVISOR * (needs->asked_size ? 2 : 1);

	while (total_size(sizes, needs->cpu_count) > budget && ring_sizes_shrink(sizes))
		;
}
