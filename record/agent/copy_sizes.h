/*
 * Lets `-g` find the size of its stack copies. An event's size is fixed when it is opened, and
 * opening it anew would lose the threads that inherited it. So each event that copies stacks has
 * twins with larger copies. They share its ring, and one of them all is switched on at a time.
 */
#pragma once

#include "perf_abi.h"
#include "stack_tops.h"

#define MAX_COPY_SIZES 3

/* One CPU's events that copy stacks, by size. The ring owns those of the first size. */
struct copiers {
	VECTOR(int) fds[MAX_COPY_SIZES];
};

struct copy_sizes {
	uint32_t sizes[MAX_COPY_SIZES];
	size_t count; /* of those that may be used; with one, nothing is looked at */
	size_t current, previous;
	size_t opening; /* is taken at once, before any sample asks for it */
	/* While one size gives way to the next, both sample. The middle divides their samples. */
	uint64_t change_start_ns, change_middle_ns, change_end_ns;

	/* Since the last choice: the samples, and how many of them need each size and no less. */
	uint64_t samples, needing[MAX_COPY_SIZES];
	uint64_t lost_before;
	struct stack_tops tops;
};

/* Offers the sizes of which a ring holds enough. `event_count` is of those to be opened. */
void copy_sizes_plan(struct copy_sizes *sizes, const struct attributes *lead, size_t ring_size,
		     size_t event_count);
/* Opens a twin of the event `fd`, switched off. A size that fails gives -1, and is never used. */
int copy_sizes_open_twin(struct copy_sizes *sizes, struct copiers *copiers, size_t index,
			 struct attributes attributes, int fd, uint32_t tid, uint32_t cpu);

/* Whether a sample with room for this many bytes is one too many, from a change of size. */
bool copy_sizes_is_surplus(const struct copy_sizes *sizes, uint64_t reserved, uint64_t time_ns);
/* Counts a sample's copy, and says how much of it is worth keeping. */
uint64_t copy_sizes_weigh(struct copy_sizes *sizes, uint32_t pid, uint64_t stack_pointer,
			  uint64_t copied);
/* Makes another size the current one if the samples call for it, and says whether it did. */
bool copy_sizes_choose(struct copy_sizes *sizes, uint64_t lost_samples);
/* How long samples may go unread, so that few are cut before the size is right. */
uint64_t copy_sizes_patience_ns(const struct copy_sizes *sizes, uint64_t elapsed_ns);
void copy_sizes_release(struct copy_sizes *sizes);

/* Applies EVENT_ENABLE or EVENT_DISABLE to the events of one size. */
void copiers_switch(const struct copiers *copiers, size_t index, unsigned long request);
void copiers_release(struct copiers *copiers);
