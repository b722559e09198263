/* Learns each program's start-up frames from its complete stacks, and adds them where they lack. */
#include "one_root.h"

/* Down to main, or to a thread's function. */
#define MAX_START_UP_DEPTH 5

/*
 * The start-up frames of a complete stack, and the frame that they call. Other stacks have a depth
 * of 0. The program's own functions may have other callers elsewhere, so nothing is learnt below.
 */
struct top {
	uint32_t stack;
	uint8_t depth;
	bool ends_in_start_up;
};

struct start_up {
	const struct profile *profile;
	struct top *tops;	 /* by stack */
	struct hash_map callers; /* by program and frame: the longest stack that calls the frame */
};

static bool has_stack_copies(const struct recording_info *info)
{
	vector_for_each (source, &info->sources)
		if (source->attr.sample_type & PERF_SAMPLE_STACK_USER)
			return true;
	return false;
}

static bool is_start_up(const struct stack_table *table, uint32_t stack)
{
	const struct frame *frame = &table->frames.items[table->stacks.items[stack].frame];

	return frame->flags == FRAME_RETURN_ADDRESS &&
	       code_may_be_start_up(frame->image, frame->offset);
}

static struct top *find_tops(const struct stack_table *table)
{
	struct top *tops = xcalloc(table->stacks.count, sizeof(*tops));

	for (uint32_t i = STACK_END_COUNT; i < table->stacks.count; i++) {
		uint32_t parent = table->stacks.items[i].parent;
		struct top above = tops[parent];

		/* A stripped program's entry point has no name, and is known by what it calls. */
		bool goes_on =
			above.stack == parent && above.depth && above.depth < MAX_START_UP_DEPTH &&
			(above.ends_in_start_up || (above.depth == 1 && is_start_up(table, i)));

		tops[i] = goes_on || parent == STACK_COMPLETE
				  ? (struct top){ i, above.depth + 1, is_start_up(table, i) }
				  : above;
	}
	return tops;
}

/* A process that runs another program gets another name. */
static struct hash_entry *callers_of(struct start_up *start_up, const struct sample *sample,
				     uint32_t frame)
{
	const struct thread *thread = tasks_thread(start_up->profile->tasks, sample->thread);

	return hash_map_get(&start_up->callers, (uintptr_t)thread->comm,
			    (uint64_t)thread->pid << 32 | frame);
}

static void learn(struct start_up *start_up, const struct sample *sample)
{
	const struct stack_table *table = &start_up->profile->table;

	for (struct top top = start_up->tops[sample->stack]; top.depth > 1;) {
		struct stack stack = table->stacks.items[top.stack];

		top = start_up->tops[stack.parent];
		if (table->frames.items[stack.frame].flags != FRAME_RETURN_ADDRESS)
			continue;
		struct hash_entry *known = callers_of(start_up, sample, stack.frame);

		if (top.depth > start_up->tops[known->number].depth)
			known->number = top.stack;
	}
}

static uint32_t first_frame(const struct start_up *start_up, uint32_t stack)
{
	const struct stack *stacks = start_up->profile->table.stacks.items;

	for (stack = start_up->tops[stack].stack; !stack_is_root(stacks[stack].parent);)
		stack = stacks[stack].parent;
	return stacks[stack].frame;
}

static uint32_t move_under(struct one_root *joiner, struct stack_table *table, uint32_t stack,
			   uint32_t callers)
{
	AUTO_FREE VECTOR(uint32_t) unmoved = { 0 };
	const struct hash_entry *moved = NULL;

	for (; !stack_is_root(stack) &&
	       !(moved = hash_map_find(&joiner->moved_stacks, stack, callers));
	     stack = table->stacks.items[stack].parent)
		vector_push(&unmoved, stack);
	uint32_t parent = moved ? moved->number : callers;

	while (unmoved.count) {
		stack = unmoved.items[--unmoved.count];
		struct stack copy = { parent, table->stacks.items[stack].frame };

		parent = table->stacks.count;
		vector_push(&table->stacks, copy);
		hash_map_get(&joiner->moved_stacks, stack, callers)->number = parent;
	}
	return parent;
}

void one_root_join(struct one_root *joiner, struct profile *profile)
{
	if (!has_stack_copies(profile->info))
		return;
	AUTO_FREE struct top *tops = find_tops(&profile->table);
	struct start_up start_up = { .profile = profile, .tops = tops };

	vector_for_each (sample, &profile->samples)
		learn(&start_up, sample);
	vector_for_each (sample, &profile->samples) {
		uint32_t callers = tops[sample->stack].depth
					   ? callers_of(&start_up, sample,
							first_frame(&start_up, sample->stack))
						     ->number
					   : 0;

		if (callers)
			sample->stack = move_under(joiner, &profile->table, sample->stack, callers);
	}
	hash_map_release(&start_up.callers);
}

void one_root_release(struct one_root *joiner)
{
	hash_map_release(&joiner->moved_stacks);
}
