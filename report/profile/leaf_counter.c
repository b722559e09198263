/* Counts samples by address and thread in one open-addressed table, a batch at a time. */
#include "leaf_counter.h"

#include "base/hash_map.h"
#include "base/sort.h"

enum {
	FIRST_TABLE_SIZE = 1 << 12,
	BATCH_SIZE = 64,
	RECENT_PLACE_COUNT = 64
};

/* A slot with no samples is empty. */
struct leaf {
	uint64_t offset;
	uint32_t code, runner;
	struct weight weight;
};

/* A mapping that a thread ran in. */
struct place {
	uint32_t pid, tid, source, cpu;
	uint64_t generation_and_mode;
	struct mapping mapping;
	uint32_t code, runner;
	bool changes_over_time;
};

struct leaf_counter {
	struct profile *profile;
	bool keep_cpus;
	struct leaf *table;
	size_t mask, count;
	struct leaf batch[BATCH_SIZE];
	size_t waiting;
	struct place recent[RECENT_PLACE_COUNT];
	uint64_t generation;
	/* Numbered by their entries: each image and mode; each thread, event and CPU. */
	struct hash_map codes, runners;
};

struct leaf_counter *leaf_counter_create(struct profile *profile, bool keep_cpus)
{
	struct leaf_counter *counter = xcalloc(1, sizeof(*counter));

	counter->profile = profile;
	counter->keep_cpus = keep_cpus;
	counter->table = xcalloc(FIRST_TABLE_SIZE, sizeof(*counter->table));
	counter->mask = FIRST_TABLE_SIZE - 1;
	counter->generation = 1;
	return counter;
}

static inline size_t home_of(const struct leaf_counter *counter, const struct leaf *leaf)
{
	return hash_pair(leaf->offset, (uint64_t)leaf->code << 32 | leaf->runner) & counter->mask;
}

static inline void count_leaf(struct leaf_counter *counter, const struct leaf *leaf)
{
	for (size_t at = home_of(counter, leaf);; at = (at + 1) & counter->mask) {
		struct leaf *slot = &counter->table[at];

		if (!slot->weight.samples) {
			*slot = *leaf;
			counter->count++;
			return;
		}
		if (memcmp(slot, leaf, offsetof(struct leaf, weight)) == 0) {
			weight_add(&slot->weight, leaf->weight);
			return;
		}
	}
}

static void grow_table(struct leaf_counter *counter)
{
	AUTO_FREE struct leaf *old = counter->table;
	size_t old_size = counter->mask + 1;

	counter->table = xcalloc(2 * old_size, sizeof(*old));
	counter->mask = 2 * old_size - 1;
	counter->count = 0;
	for (size_t i = 0; i < old_size; i++)
		if (old[i].weight.samples)
			count_leaf(counter, &old[i]);
}

static void count_batch(struct leaf_counter *counter)
{
	for (size_t i = 0; i < counter->waiting; i++)
		count_leaf(counter, &counter->batch[i]);
	counter->waiting = 0;
	if (counter->count > counter->mask / 4 * 3)
		grow_table(counter);
}

static void find_place(struct leaf_counter *counter, const struct event *event, struct place *place)
{
	struct profile *profile = counter->profile;
	struct task_state task = tasks_find(profile->tasks, event);
	bool is_kernel = event->mode == CPU_MODE_KERNEL;
	const struct mapping *mapping =
		address_space_find(is_kernel ? tasks_kernel_space(profile->tasks) : task.space,
				   event->sample.runtime_addr);

	place->mapping = mapping ? *mapping
				 : (struct mapping){ .image = image_set_unknown(profile->images) };
	place->changes_over_time = image_changes_over_time(place->mapping.image);
	place->code =
		hash_map_number(&counter->codes, image_index(place->mapping.image), is_kernel);
	counter->codes.entries.items[place->code].pointer = place->mapping.image;
	place->runner = hash_map_number(&counter->runners, task.thread,
					(uint64_t)place->source << 32 | place->cpu);
}

void leaf_counter_add(struct leaf_counter *counter, const struct event *event)
{
	uint64_t runtime_addr = event->sample.runtime_addr;
	uint32_t cpu = counter->keep_cpus ? event->cpu : EVENT_NO_ID;
	uint64_t generation_and_mode = counter->generation << 3 | event->mode;
	struct place *place =
		&counter->recent[((runtime_addr >> 18) * 5 + event->tid) % RECENT_PLACE_COUNT];

	if (unlikely(place->generation_and_mode != generation_and_mode ||
		     place->tid != event->tid || place->pid != event->pid ||
		     place->source != event->source || place->cpu != cpu ||
		     runtime_addr < place->mapping.start || runtime_addr >= place->mapping.end)) {
		*place = (struct place){ .pid = event->pid,
					 .tid = event->tid,
					 .source = event->source,
					 .cpu = cpu,
					 .generation_and_mode = generation_and_mode };
		find_place(counter, event, place);
	}
	struct leaf *leaf = &counter->batch[counter->waiting++];

	*leaf = (struct leaf){ mapping_offset(&place->mapping, runtime_addr),
			       place->code,
			       place->runner,
			       { 1, event->sample.period } };
	if (unlikely(place->changes_over_time))
		leaf->offset = image_jit_offset(place->mapping.image, runtime_addr, event->time_ns);
	__builtin_prefetch(&counter->table[home_of(counter, leaf)], 1);
	if (counter->waiting == BATCH_SIZE)
		count_batch(counter);
}

void leaf_counter_forget_places(struct leaf_counter *counter)
{
	counter->generation++;
}

/* `order` has the slots of one code, with their offsets as keys. */
static void add_samples(struct leaf_counter *counter, const struct hash_entry *code,
			struct keyed_item *order, size_t count)
{
	struct profile *profile = counter->profile;
	uint32_t stack = 0;

	sort_by_key(order, count);
	for (size_t i = 0; i < count; i++) {
		const struct leaf *leaf = &counter->table[order[i].item];
		const struct hash_entry *runner = &counter->runners.entries.items[leaf->runner];

		__builtin_prefetch(&counter->table[order[MIN(i + 16, count - 1)].item]);
		if (i == 0 || order[i].key != order[i - 1].key)
			stack = stack_table_add_leaf(
				&profile->table, (struct frame){ code->pointer, leaf->offset,
								 code->subkey ? FRAME_KERNEL : 0 });
		vector_push(&profile->samples, (struct sample){ .source = runner->subkey >> 32,
								.thread = runner->key,
								.cpu = (uint32_t)runner->subkey,
								.stack = stack,
								.weight = leaf->weight });
	}
}

void leaf_counter_finish(struct leaf_counter *counter)
{
	count_batch(counter);
	if (!counter->count)
		return;
	size_t code_count = counter->codes.entries.count;
	AUTO_FREE struct keyed_item *order = xreallocarray(NULL, counter->count, sizeof(*order));
	AUTO_FREE size_t *ends = xcalloc(code_count + 1, sizeof(*ends));

	for (size_t i = 0; i <= counter->mask; i++)
		ends[counter->table[i].code + 1] += counter->table[i].weight.samples != 0;
	for (size_t code = 1; code < code_count; code++)
		ends[code] += ends[code - 1];
	for (size_t i = 0; i <= counter->mask; i++)
		if (counter->table[i].weight.samples)
			order[ends[counter->table[i].code]++] =
				(struct keyed_item){ counter->table[i].offset, i };
	vector_reserve(&counter->profile->samples,
		       counter->profile->samples.count + counter->count);
	for (size_t code = 0, start = 0; code < code_count; start = ends[code++])
		add_samples(counter, &counter->codes.entries.items[code], order + start,
			    ends[code] - start);
}

void leaf_counter_destroy(struct leaf_counter *counter)
{
	if (!counter)
		return;
	hash_map_release(&counter->codes);
	hash_map_release(&counter->runners);
	free(counter->table);
	free(counter);
}
