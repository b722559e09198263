/*
 * The tables outgrow the CPU's caches, so a stack is interned in passes: each asks for the memory
 * that the next will need, for all of its frames at once.
 */
#include "report/profile/stack_table.h"

enum {
	CALLER_CACHE_SIZE = 1 << 14,
	RECENT_STACK_COUNT = 16
};

/* Saves the search for a mapping, and the frame's hash look-up. */
struct cached_caller {
	uint64_t runtime_addr;
	uint32_t version_and_flags, frame;
};

struct stack_step {
	uint64_t path_hash; /* of the frames down to here, so it is known before their stacks are */
	uint32_t frame, stack;
};

/* A thread's last stack, from the root down. The next one mostly starts the same. */
struct recent_stack {
	VECTOR(struct stack_step) steps;
	enum stack_end end;
};

struct stack_interner {
	struct image *unknown;
	struct hash_index frame_index, stack_index;
	struct recent_stack recent[RECENT_STACK_COUNT];
	struct cached_caller cache[CALLER_CACHE_SIZE];
	bool caches_generated_code;
	uint64_t jit_version;
};

void stack_table_init(struct stack_table *table, struct image *unknown)
{
	*table = (struct stack_table){ .interner = xcalloc(1, sizeof(*table->interner)) };
	table->interner->unknown = unknown;
	vector_extend_to(&table->stacks, STACK_END_COUNT);
}

static uint64_t hash_frame(struct frame frame)
{
	return hash_pair(frame.offset, (uintptr_t)frame.image + frame.flags);
}

uint32_t stack_table_intern_frame(struct stack_table *table, struct frame frame)
{
	struct hash_probe probe =
		hash_index_probe(&table->interner->frame_index, hash_frame(frame));
	uint32_t row;

	while (hash_probe_next(&probe, &row)) {
		const struct frame *known = &table->frames.items[row];

		if (known->offset == frame.offset && known->image == frame.image &&
		    known->flags == frame.flags)
			return row;
	}
	hash_probe_insert(&probe, table->frames.count);
	vector_push(&table->frames, frame);
	return table->frames.count - 1;
}

uint32_t stack_table_add_leaf(struct stack_table *table, struct frame frame)
{
	vector_push(&table->stacks, (struct stack){ STACK_NOT_RECORDED, table->frames.count });
	vector_push(&table->frames, frame);
	return table->stacks.count - 1;
}

static struct frame locate(const struct stack_table *table, const struct sample_scene *scene,
			   const struct unwound_frame *unwound)
{
	uint32_t flags = unwound->flags;
	uint64_t runtime_addr = frame_addr_inside(unwound_frame_addr(unwound));
	const struct mapping *mapping = address_space_find(
		flags & FRAME_KERNEL ? scene->kernel_space : scene->user_space, runtime_addr);

	if (!mapping)
		return (struct frame){ table->interner->unknown, runtime_addr, flags };
	return (struct frame){ mapping->image,
			       image_changes_over_time(mapping->image)
				       ? image_jit_offset(mapping->image, runtime_addr,
							  scene->time_ns)
				       : mapping_offset(mapping, runtime_addr),
			       flags };
}

static inline uint32_t find_caller(struct stack_table *table, const struct sample_scene *scene,
				   uint64_t space_version, const struct unwound_frame *unwound)
{
	uint64_t version_and_flags = space_version << FRAME_FLAG_BITS | unwound->flags;
	uint64_t slot =
		(unwound->runtime_addr + (version_and_flags << 24)) * UINT64_C(0x9e3779b97f4a7c15);
	struct cached_caller *cached = &table->interner->cache[(slot >> 48) % CALLER_CACHE_SIZE];

	if (likely(cached->runtime_addr == unwound->runtime_addr &&
		   cached->version_and_flags == version_and_flags))
		return cached->frame;
	struct frame frame = locate(table, scene, unwound);
	uint32_t number = stack_table_intern_frame(table, frame);

	/* What these mean can change while the space's version stays the same. */
	if (frame.image == table->interner->unknown || version_and_flags > UINT32_MAX)
		return number;
	if (image_changes_over_time(frame.image)) {
		if (!image_jit_is_steady(frame.image,
					 frame_addr_inside(unwound_frame_addr(unwound))))
			return number;
		table->interner->caches_generated_code = true;
	}
	*cached = (struct cached_caller){ unwound->runtime_addr, version_and_flags, number };
	return number;
}

/* A new line in a JIT's map may give a cached address another tenant. */
static void check_generated_code(struct stack_interner *interner, uint64_t time_ns)
{
	uint64_t version = image_jit_version(interner->unknown, time_ns);

	if (version != interner->jit_version)
		memset(interner->cache, 0, sizeof(interner->cache));
	interner->jit_version = version;
}

/* Most stacks are made straight after their parent. They are found there, and never indexed. */
static inline uint32_t intern_stack(struct stack_table *table, struct stack stack, uint64_t hash)
{
	const struct stack *stacks = table->stacks.items;
	uint32_t row = stack.parent + 1;

	if (row < table->stacks.count) {
		if (!stack_is_root(row) && memcmp(&stacks[row], &stack, sizeof(stack)) == 0)
			return row;
		struct hash_probe probe = hash_index_probe(&table->interner->stack_index, hash);

		while (hash_probe_next(&probe, &row))
			if (memcmp(&stacks[row], &stack, sizeof(stack)) == 0)
				return row;
		hash_probe_insert(&probe, table->stacks.count);
	}
	vector_push(&table->stacks, stack);
	return table->stacks.count - 1;
}

/* Fills in the steps' frames and hashes. Returns how many steps are as they were. */
static size_t find_frames(struct stack_table *table, const struct sample_scene *scene,
			  const struct unwound_stack *unwound, struct recent_stack *recent)
{
	struct stack_interner *interner = table->interner;
	size_t shared = recent->end == unwound->end ? MIN(recent->steps.count, unwound->count) : 0;
	uint64_t versions[] = { address_space_version(scene->user_space),
				address_space_version(scene->kernel_space) };
	struct frame leaf = locate(table, scene, &unwound->frames[0]);
	uint64_t path_hash = hash_pair(unwound->end, 0);

	if (interner->caches_generated_code)
		check_generated_code(interner, scene->time_ns);
	hash_index_prefetch(&interner->frame_index, hash_frame(leaf));
	for (size_t depth = 0; depth < unwound->count; depth++) {
		const struct unwound_frame *next = &unwound->frames[unwound->count - 1 - depth];
		struct stack_step *step = &recent->steps.items[depth];
		/* Leaves are many, and would push the callers out of their cache. */
		uint32_t frame =
			next == unwound->frames
				? stack_table_intern_frame(table, leaf)
				: find_caller(table, scene,
					      versions[!!(next->flags & FRAME_KERNEL)], next);

		if (depth >= shared || step->frame != frame) {
			shared = MIN(shared, depth);
			step->frame = frame;
			step->path_hash = (path_hash + frame) * UINT64_C(0xd6e8feb86659fd93);
			step->path_hash ^= step->path_hash >> 32;
			hash_index_prefetch(&interner->stack_index, step->path_hash);
		}
		path_hash = step->path_hash;
	}
	return shared;
}

uint32_t stack_table_intern(struct stack_table *table, const struct sample_scene *scene,
			    const struct unwound_stack *unwound)
{
	struct recent_stack *recent = &table->interner->recent[scene->tid % RECENT_STACK_COUNT];

	vector_reserve(&recent->steps, unwound->count);
	struct stack_step *steps = recent->steps.items;
	size_t shared = find_frames(table, scene, unwound, recent);
	uint32_t stack = shared ? steps[shared - 1].stack : unwound->end, row;

	for (size_t depth = shared; depth < unwound->count; depth++) {
		struct hash_probe probe =
			hash_index_probe(&table->interner->stack_index, steps[depth].path_hash);

		if (hash_probe_next(&probe, &row))
			__builtin_prefetch(&table->stacks.items[row]);
	}
	for (struct stack_step *step = steps + shared; step < steps + unwound->count; step++)
		stack = step->stack =
			intern_stack(table, (struct stack){ stack, step->frame }, step->path_hash);
	recent->steps.count = unwound->count;
	recent->end = unwound->end;
	return stack;
}

void stack_table_release(struct stack_table *table)
{
	if (!table->interner)
		return;
	for (size_t i = 0; i < RECENT_STACK_COUNT; i++)
		vector_release(&table->interner->recent[i].steps);
	hash_index_release(&table->interner->frame_index);
	hash_index_release(&table->interner->stack_index);
	free(TAKE(table->interner));
	vector_release(&table->frames);
	vector_release(&table->stacks);
}
