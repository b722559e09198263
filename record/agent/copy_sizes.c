/* Chooses the size of stack copies from the depth of the stacks, and from what the rings bear. */
#include "copy_sizes.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "abilities.h"
#include "link.h"

enum {
	/* A ring must hold this part of a second. A copy takes its whole size there, used or not.
	 */
	RING_TIME_DIVISOR = 16,
	/* Of the size to begin with it must hold more: the agent is at its busiest then. */
	OPENING_TIME_DIVISOR = 2,
	ASSUMED_FREQUENCY = 1000,
	/* A size is needed once this many samples, and one in so many, would be cut without it. */
	FEWEST_NEEDING = 3,
	NEEDING_DIVISOR = 200,
	SAMPLES_TO_SHRINK = 2000,
	/* Losing samples is worse than cutting their stacks. */
	FEWEST_LOST = 50,
	LOST_DIVISOR = 20,
	PATIENCE_DIVISOR = 50,
};

#define LEAST_PATIENCE_NS (10 * NS_PER_MS)

void copy_sizes_plan(struct copy_sizes *sizes, const struct attributes *lead, size_t ring_size,
		     size_t event_count)
{
	uint64_t frequency = lead->freq ? lead->period_or_frequency : ASSUMED_FREQUENCY;
	uint64_t copies = MAX(howmany(frequency, RING_TIME_DIVISOR), 8);
	struct rlimit files;

	*sizes = (struct copy_sizes){ .sizes = { lead->sample_stack_user, 32768, 65528 },
				      .count = 1 };
	/* Twins must never take the descriptors that other events need. */
	if (!lead->sample_stack_user || getrlimit(RLIMIT_NOFILE, &files) != 0 ||
	    event_count * (MAX_COPY_SIZES + 1) > files.rlim_cur / 2)
		return;
	while (sizes->count < MAX_COPY_SIZES && sizes->sizes[sizes->count] * copies <= ring_size)
		sizes->count++;
	for (size_t index = 1; index < sizes->count; index++)
		if (sizes->sizes[index] * frequency / OPENING_TIME_DIVISOR <= ring_size)
			sizes->opening = index;
}

int copy_sizes_open_twin(struct copy_sizes *sizes, struct copiers *copiers, size_t index,
			 struct attributes attributes, int fd, uint32_t tid, uint32_t cpu)
{
	if (index == 1)
		vector_push(&copiers->fds[0], fd);
	attributes.enable_on_exec = false;
	attributes.sample_stack_user = sizes->sizes[index];
	AUTO_CLOSE int twin = event_open(&attributes, (int)tid, (int)cpu);

	if (twin < 0 || ioctl(twin, EVENT_SET_OUTPUT, fd) != 0) {
		/* A thread that has ended needs none. */
		sizes->count = errno == ESRCH ? sizes->count : index;
		return -1;
	}
	vector_push(&copiers->fds[index], twin);
	return take_fd(&twin);
}

/* The smallest size that has room, or `count`. */
static size_t index_for(const struct copy_sizes *sizes, uint64_t size, size_t count)
{
	size_t index = 0;

	while (index < count && sizes->sizes[index] < size)
		index++;
	return index;
}

bool copy_sizes_is_surplus(const struct copy_sizes *sizes, uint64_t reserved, uint64_t time_ns)
{
	return reserved && time_ns >= sizes->change_start_ns && time_ns < sizes->change_end_ns &&
	       index_for(sizes, reserved, MAX_COPY_SIZES) ==
		       (time_ns < sizes->change_middle_ns ? sizes->current : sizes->previous);
}

uint64_t copy_sizes_weigh(struct copy_sizes *sizes, uint32_t pid, uint64_t stack_pointer,
			  uint64_t copied)
{
	sizes->samples++;
	if (sizes->count < 2 || copied < sizes->sizes[0])
		return copied;
	uint64_t depth = stack_tops_find_depth(&sizes->tops, pid, stack_pointer);
	size_t index = index_for(sizes, depth, sizes->count);

	if (depth == STACK_DEPTH_UNKNOWN)
		return copied;
	/* No size would make it whole. */
	if (index == sizes->count)
		return sizes->sizes[0];
	sizes->needing[index]++;
	return MIN(copied, MAX(depth, sizes->sizes[0]));
}

static size_t needed_index(const struct copy_sizes *sizes)
{
	uint64_t cut = 0;

	for (size_t index = sizes->count; index-- > 1;) {
		cut += sizes->needing[index];
		if (cut >= MAX(FEWEST_NEEDING, sizes->samples / NEEDING_DIVISOR))
			return index;
	}
	return 0;
}

bool copy_sizes_choose(struct copy_sizes *sizes, uint64_t lost_samples)
{
	uint64_t lost = lost_samples - sizes->lost_before;

	if (sizes->current && lost >= MAX(FEWEST_LOST, sizes->samples / LOST_DIVISOR)) {
		link_note("samples were lost with stack copies of %" PRIu32
			  " bytes, so copies are smaller from now on",
			  sizes->sizes[sizes->current]);
		sizes->count = MIN(sizes->count, sizes->current);
	}
	size_t needed =
		MAX(needed_index(sizes), sizes->opening < sizes->count ? sizes->opening : 0);

	sizes->opening = 0;
	if (needed <= sizes->current && sizes->current < MAX(sizes->count, 1) &&
	    sizes->samples < SAMPLES_TO_SHRINK)
		return false;
	sizes->samples = 0;
	memset(sizes->needing, 0, sizeof(sizes->needing));
	sizes->lost_before = lost_samples;
	if (needed == sizes->current)
		return false;
	sizes->previous = sizes->current;
	sizes->current = needed;
	return true;
}

uint64_t copy_sizes_patience_ns(const struct copy_sizes *sizes, uint64_t elapsed_ns)
{
	return sizes->current + 1 < sizes->count
		       ? MAX(LEAST_PATIENCE_NS, elapsed_ns / PATIENCE_DIVISOR)
		       : NS_PER_SECOND;
}

void copy_sizes_release(struct copy_sizes *sizes)
{
	stack_tops_release(&sizes->tops);
}

void copiers_switch(const struct copiers *copiers, size_t index, unsigned long request)
{
	vector_for_each (fd, &copiers->fds[index])
		ioctl(*fd, request, 0);
}

void copiers_release(struct copiers *copiers)
{
	for (size_t index = 0; index < MAX_COPY_SIZES; index++) {
		for (size_t i = 0; index && i < copiers->fds[index].count; i++)
			close(copiers->fds[index].items[i]);
		vector_release(&copiers->fds[index]);
	}
}
