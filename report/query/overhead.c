/* Adds up samples into the rows of an overhead table, with or without their callers. */
#include "report/query/overhead.h"

#include "base/hash_map.h"
#include "base/string_table.h"
#include "field_values.h"
#include "overhead_rows.h"

#define NO_ROW UINT32_MAX

enum {
	CODE_UNKNOWN,
	CODE_UNWANTED,
	FIRST_CODE
};

struct thread_group {
	uint32_t group_plus_one, cpu, field_set;
};

struct code_row {
	uint32_t group_plus_one, row;
};

/*
 * A row is a group and a code. The group stands for the keys that describe who ran, and the code
 * for those that describe what ran. Each is a number for one combination of values.
 */
struct counter {
	struct overhead *overhead;
	bool uses[SORT_KEY_COUNT];
	uint32_t *field_sets; /* by sample, or NULL */
	struct hash_map comm_and_field_numbers;
	struct hash_map group_numbers, code_numbers, row_numbers;
	struct string_table strings;
	VECTOR(const struct sample *) group_examples;
	VECTOR(uint32_t) location_codes;
	/* These save most of the look-ups. */
	VECTOR(struct thread_group) thread_groups;
	VECTOR(struct code_row) code_rows;
	VECTOR(uint32_t) dso_names_plus_one; /* by image */
};

static uint32_t field_set_of(const struct counter *counter, const struct sample *sample)
{
	return counter->field_sets
		       ? counter->field_sets[sample - counter->overhead->profile->samples.items]
		       : 0;
}

static uint32_t find_group(struct counter *counter, const struct sample *sample)
{
	const struct thread *thread =
		tasks_thread(counter->overhead->profile->tasks, sample->thread);
	uint64_t comm =
		counter->uses[SORT_COMM] ? string_table_intern(&counter->strings, thread->comm) : 0;
	uint64_t pid = counter->uses[SORT_PID] ? thread->pid : 0;

	if (counter->field_sets)
		comm = hash_map_number(&counter->comm_and_field_numbers, comm,
				       field_set_of(counter, sample));
	struct hash_entry *entry = hash_map_get(
		&counter->group_numbers, comm << 32 | (counter->uses[SORT_CPU] ? sample->cpu : 0),
		pid << 32 | (counter->uses[SORT_TID] ? thread->tid : 0));

	if (!entry->number) {
		vector_push(&counter->group_examples, sample);
		entry->number = counter->group_examples.count;
	}
	return entry->number - 1;
}

static uint32_t group_of(void *context, const struct sample *sample)
{
	struct counter *counter = context;

	vector_extend_to(&counter->thread_groups, (size_t)sample->thread + 1);
	struct thread_group *last = &counter->thread_groups.items[sample->thread];
	uint32_t field_set = field_set_of(counter, sample);

	if (!last->group_plus_one || last->cpu != sample->cpu || last->field_set != field_set)
		*last = (struct thread_group){ find_group(counter, sample) + 1, sample->cpu,
					       field_set };
	return last->group_plus_one - 1;
}

static uint32_t dso_name_of(struct counter *counter, const struct image *image)
{
	vector_extend_to(&counter->dso_names_plus_one, (size_t)image_index(image) + 1);
	uint32_t *name = &counter->dso_names_plus_one.items[image_index(image)];

	if (!*name)
		*name = string_table_intern(&counter->strings, image_short_name(image)) + 1;
	return *name - 1;
}

static uint32_t classify_location(struct counter *counter, uint32_t number)
{
	struct names *names = counter->overhead->names;
	const struct location *location = names_location(names, number);
	uint64_t dso = 0, line = 0;

	if (!filter_wants_function(counter->overhead->query->filter, names, location->function))
		return CODE_UNWANTED;
	if (counter->uses[SORT_DSO])
		dso = dso_name_of(counter, names_function(names, location->function)->image);
	if (counter->uses[SORT_SRCLINE]) {
		AUTO_FREE char *text =
			location->file ? xasprintf("%s:%" PRIu32, location->file, location->line)
				       : xstrdup(names_display(names, location->function));

		line = string_table_intern(&counter->strings, text);
	}
	if (counter->uses[SORT_SYMBOL] && !counter->uses[SORT_SRCLINE])
		return FIRST_CODE + location->function;
	return FIRST_CODE + hash_map_number(&counter->code_numbers, dso << 32 | line,
					    counter->uses[SORT_SYMBOL] ? location->function : 0);
}

static uint32_t add_row(struct counter *counter, uint32_t group, uint32_t location)
{
	const struct sample *example = counter->group_examples.items[group];

	vector_push(&counter->overhead->rows,
		    (struct overhead_row){ .thread = example->thread,
					   .cpu = example->cpu,
					   .location = location,
					   .field_set = field_set_of(counter, example) });
	return counter->overhead->rows.count - 1;
}

static uint32_t find_row(struct counter *counter, uint32_t group, uint32_t location)
{
	vector_extend_to(&counter->location_codes, (size_t)location + 1);
	uint32_t *code = &counter->location_codes.items[location];

	if (*code == CODE_UNKNOWN)
		*code = classify_location(counter, location);
	if (*code == CODE_UNWANTED)
		return NO_ROW;
	vector_extend_to(&counter->code_rows, (size_t)*code + 1);
	struct code_row *first = &counter->code_rows.items[*code];

	if (!first->group_plus_one)
		*first = (struct code_row){ group + 1, add_row(counter, group, location) };
	if (first->group_plus_one == group + 1)
		return first->row;
	struct hash_entry *entry = hash_map_get(&counter->row_numbers, group, *code);

	if (!entry->number)
		entry->number = add_row(counter, group, location) + 1;
	return entry->number - 1;
}

/* A sample's own time goes to the function that holds the code, as in perf. */
static void count_self(struct counter *counter, const struct selection *selection)
{
	struct overhead *overhead = counter->overhead;

	vector_for_each (number, &selection->samples) {
		const struct sample *sample = &overhead->profile->samples.items[*number];
		uint32_t leaf = overhead->profile->table.stacks.items[sample->stack].frame;
		uint32_t row = find_row(counter, group_of(counter, sample),
					names_locations_of(overhead->names, leaf).items[0]);

		if (row != NO_ROW)
			weight_add(&overhead->rows.items[row].self, sample->weight);
	}
}

static void label_frame(void *context, uint32_t frame, label_list *labels)
{
	const struct overhead *overhead = ((struct counter *)context)->overhead;
	struct location_list locations = names_locations_of(overhead->names, frame);
	bool is_guessed = overhead->profile->table.frames.items[frame].flags & FRAME_GUESSED;

	for (size_t i = 0; i < locations.count; i++)
		vector_push(labels, overhead_label(locations.items[i], is_guessed));
}

/* What a walk knows of a location within one root. */
struct location_visit {
	uint32_t root_plus_one, row;
};

struct tree_counter {
	struct counter *counter;
	VECTOR(struct location_visit) visits;
	VECTOR(uint32_t) open_counts; /* for each row, how many of its nodes the walk is inside */
};

static uint32_t row_of_node(struct tree_counter *walker, uint32_t root, uint32_t node)
{
	const struct call_node *nodes = walker->counter->overhead->tree.nodes.items;
	uint32_t location = overhead_label_location(nodes[node].label);

	if (node == root || nodes[node].label == OVERHEAD_CUT_LABEL)
		return NO_ROW;
	vector_extend_to(&walker->visits, (size_t)location + 1);
	struct location_visit *visit = &walker->visits.items[location];
	if (visit->root_plus_one != root + 1)
		*visit = (struct location_visit){ root + 1, find_row(walker->counter,
								     nodes[root].label, location) };
	return visit->row;
}

static void count_children(struct tree_counter *walker, uint32_t root)
{
	struct overhead *overhead = walker->counter->overhead;
	struct call_tree_walk walk = call_tree_walk(&overhead->tree, root);

	while (call_tree_walk_next(&walk)) {
		uint32_t number = row_of_node(walker, root, walk.node);

		if (number == NO_ROW)
			continue;
		vector_extend_to(&walker->open_counts, (size_t)number + 1);
		if (walk.is_leaving) {
			walker->open_counts.items[number]--;
		} else if (walker->open_counts.items[number]++ == 0) {
			struct overhead_row *row = &overhead->rows.items[number];

			weight_add(&row->total, overhead->tree.nodes.items[walk.node].total);
			if (overhead->query->keep_tree)
				vector_push(&row->nodes, walk.node);
		}
	}
}

static bool is_inlined_node(const struct overhead *overhead, uint32_t node)
{
	uint32_t location = overhead_label_location(overhead->tree.nodes.items[node].label);

	return names_function(overhead->names, names_location(overhead->names, location)->function)
		->is_inlined;
}

static void collect_leaves(struct tree_counter *walker, uint32_t root)
{
	struct overhead *overhead = walker->counter->overhead;
	struct call_tree_walk walk = call_tree_walk(&overhead->tree, root);

	while (call_tree_walk_next(&walk)) {
		uint32_t holder = walk.node;

		if (walk.is_leaving || !call_tree_self(&overhead->tree, walk.node).samples)
			continue;
		while (is_inlined_node(overhead, holder))
			holder = overhead->tree.nodes.items[holder].parent;
		uint32_t row = row_of_node(walker, root, holder);
		if (row != NO_ROW)
			vector_push(&overhead->rows.items[row].nodes, walk.node);
	}
}

static void count_tree(struct counter *counter, const struct selection *selection)
{
	struct call_tree_labeller labeller = { group_of, label_frame, OVERHEAD_CUT_LABEL, counter };
	struct overhead *overhead = counter->overhead;
	struct tree_counter walker = { .counter = counter };

	overhead->tree = call_tree_build(overhead->profile, selection, &labeller);
	for (uint32_t node = 0; node < overhead->tree.nodes.count; node++)
		if (overhead->tree.nodes.items[node].parent == NO_NODE)
			(overhead->query->children ? count_children : collect_leaves)(&walker,
										      node);
	vector_release(&walker.visits);
	vector_release(&walker.open_counts);
}

static void drop_light_rows(struct overhead *overhead)
{
	size_t kept = 0;

	vector_for_each (row, &overhead->rows) {
		if (!overhead->query->children)
			row->total = row->self;
		if (percent_of(row->total.period, overhead->whole.period) <
		    overhead->query->percent_limit)
			vector_release(&row->nodes);
		else
			overhead->rows.items[kept++] = *row;
	}
	overhead->rows.count = kept;
}

struct overhead overhead_compute(const struct profile *profile, struct names *names,
				 const struct overhead_query *query, uint32_t source)
{
	AUTO_SELECTION selection =
		filter_select(query->filter, profile, names, source,
			      query->children ? SELECT_ALL_CODE : SELECT_BY_LEAF);
	struct overhead overhead = { .profile = profile,
				     .names = names,
				     .query = query,
				     .source = source,
				     .whole = selection.whole };
	AUTO_FREE uint32_t *field_sets = field_values_compute(&overhead, &selection);
	struct counter counter = { .overhead = &overhead, .field_sets = field_sets };

	for (size_t i = 0; i < query->order.count; i++)
		counter.uses[query->order.keys[i]] = true;
	count_self(&counter, &selection);
	if (query->children || query->keep_tree)
		count_tree(&counter, &selection);
	drop_light_rows(&overhead);
	overhead_sort_rows(&overhead);
	hash_map_release(&counter.comm_and_field_numbers);
	hash_map_release(&counter.group_numbers);
	hash_map_release(&counter.code_numbers);
	hash_map_release(&counter.row_numbers);
	string_table_release(&counter.strings);
	vector_release(&counter.group_examples);
	vector_release(&counter.location_codes);
	vector_release(&counter.thread_groups);
	vector_release(&counter.code_rows);
	vector_release(&counter.dso_names_plus_one);
	return overhead;
}

void overhead_release(struct overhead *overhead)
{
	vector_for_each (row, &overhead->rows)
		vector_release(&row->nodes);
	vector_release(&overhead->rows);
	call_tree_release(&overhead->tree);
	string_table_release(&overhead->field_values);
}
