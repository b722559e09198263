/* Merges two recordings' stacks into one tree, and tallies each function on both sides. */
#include "base/hash_map.h"
#include "comparison_basis.h"
#include "matcher.h"

/* One recording's samples, added up for each stack that they end at or pass through. */
struct stack_tallies {
	struct tally *own, *total;
};

struct merger {
	struct comparison *comparison;
	struct matcher *matcher;
	struct hash_map children;
};

static struct stack_tallies tally_stacks(struct comparison *comparison, enum side side)
{
	const struct profile *profile = comparison->sides[side].profile;
	size_t count = profile->table.stacks.count;
	struct stack_tallies tallies = { xcalloc(count, sizeof(struct tally)),
					 xcalloc(count, sizeof(struct tally)) };

	vector_for_each (number, &comparison->sides[side].selection.samples) {
		const struct sample *sample = &profile->samples.items[*number];
		double period = (double)sample->weight.period;
		struct tally tally = { 1, period, period * period };

		tally_add(&tallies.own[sample->stack], tally);
		tally_add(&comparison->whole.of[side], tally);
	}
	for (size_t stack = count; !stack_is_root(--stack);) {
		tally_add(&tallies.total[stack], tallies.own[stack]);
		if (comparison->has_stacks)
			tally_add(&tallies.total[profile->table.stacks.items[stack].parent],
				  tallies.total[stack]);
	}
	return tallies;
}

static void add_functions(struct merger *merger, enum side side, const struct tally *totals)
{
	const struct compared_recording *recording = &merger->comparison->sides[side];
	const struct stack_table *table = &recording->profile->table;

	for (size_t stack = STACK_END_COUNT; stack < table->stacks.count; stack++) {
		if (!totals[stack].samples)
			continue;
		struct location_list list =
			names_locations_of(recording->names, table->stacks.items[stack].frame);

		for (size_t i = 0; i < list.count; i++)
			matcher_add(merger->matcher, side,
				    names_location(recording->names, list.items[i])->function);
	}
}

static uint32_t find_child(struct merger *merger, uint32_t parent, uint32_t label)
{
	struct comparison *comparison = merger->comparison;
	struct hash_entry *entry = hash_map_get(&merger->children, parent, label);
	struct call_node node = { parent, label, NO_NODE, NO_NODE, { 0 } };

	if (entry->number)
		return entry->number - 1;
	if (parent != NO_NODE) {
		node.next_sibling = comparison->tree.nodes.items[parent].first_child;
		comparison->tree.nodes.items[parent].first_child = comparison->tree.nodes.count;
	}
	vector_push(&comparison->tree.nodes, node);
	vector_extend_to(&comparison->nodes, comparison->tree.nodes.count);
	entry->number = comparison->tree.nodes.count;
	return entry->number - 1;
}

static uint32_t descend(struct merger *merger, enum side side, uint32_t node, uint32_t frame,
			struct tally total)
{
	struct comparison *comparison = merger->comparison;
	const struct compared_recording *recording = &comparison->sides[side];
	struct location_list list = names_locations_of(recording->names, frame);

	for (size_t i = 0; i < list.count; i++) {
		uint32_t function = names_location(recording->names, list.items[i])->function;

		node = find_child(merger, node, matcher_find(merger->matcher, side, function));
		tally_add(&comparison->nodes.items[node].total.of[side], total);
		if (recording->profile->table.frames.items[frame].flags & FRAME_GUESSED)
			comparison->nodes.items[node].guessed_samples[side] += total.samples;
	}
	return node;
}

static void merge_stacks(struct merger *merger, enum side side, struct stack_tallies tallies)
{
	struct comparison *comparison = merger->comparison;
	const struct stack_table *table = &comparison->sides[side].profile->table;
	AUTO_FREE uint32_t *nodes = xcalloc(table->stacks.count, sizeof(*nodes));

	for (uint32_t stack = 0; stack < table->stacks.count; stack++) {
		struct stack link = table->stacks.items[stack];

		nodes[stack] = NO_NODE;
		if (!tallies.total[stack].samples || stack == STACK_COMPLETE)
			continue;
		if (stack_is_root(stack)) {
			nodes[stack] = find_child(merger, NO_NODE, COMPARISON_CUT_LABEL);
			tally_add(&comparison->nodes.items[nodes[stack]].total.of[side],
				  tallies.total[stack]);
			continue;
		}
		uint32_t node =
			descend(merger, side, comparison->has_stacks ? nodes[link.parent] : NO_NODE,
				link.frame, tallies.total[stack]);
		uint32_t function = comparison->tree.nodes.items[node].label;

		nodes[stack] = node;
		comparison->nodes.items[node].own_amounts[side] += tallies.own[stack].amount;
		tally_add(&comparison->functions.items[function].self.of[side], tallies.own[stack]);
	}
}

/* A sample counts once for a function, however often that is on its stack. */
static void count_children(struct comparison *comparison)
{
	const struct call_node *nodes = comparison->tree.nodes.items;
	AUTO_FREE uint32_t *open_counts = xcalloc(comparison->functions.count, sizeof(uint32_t));

	for (uint32_t root = 0; root < comparison->tree.nodes.count; root++) {
		struct call_tree_walk walk = call_tree_walk(&comparison->tree, root);

		while (nodes[root].parent == NO_NODE && call_tree_walk_next(&walk)) {
			uint32_t function = nodes[walk.node].label;

			if (function == COMPARISON_CUT_LABEL)
				continue;
			if (walk.is_leaving)
				open_counts[function]--;
			else if (open_counts[function]++ == 0)
				tallies_add(&comparison->functions.items[function].children,
					    &comparison->nodes.items[walk.node].total);
		}
	}
}

void comparison_count_tests(struct comparison *comparison)
{
	const struct tallies *whole = &comparison->whole;

	comparison->self_tests = comparison->children_tests = comparison->node_tests = 0;
	vector_for_each (function, &comparison->functions) {
		comparison->self_tests += noise_can_tell(&function->self, whole, comparison->scale);
		comparison->children_tests +=
			noise_can_tell(&function->children, whole, comparison->scale);
	}
	vector_for_each (node, &comparison->nodes)
		comparison->node_tests += noise_can_tell(&node->total, whole, comparison->scale);
}

static bool ran_the_same_binaries(const struct comparison *comparison)
{
	AUTO_STRING_TABLE ids = { 0 };
	size_t old_count = 0;

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct image_set *images = comparison->sides[side].profile->images;

		old_count = ids.strings.count;
		for (size_t i = 0; i < image_set_count(images); i++) {
			const struct image *image = image_set_at(images, i);
			const struct build_id *id = image_recorded_id(image);

			if (image_kind(image) == IMAGE_FILE && !id->size)
				return false;
			if (id->size)
				string_table_intern(&ids, build_id_format(id).hex);
		}
	}
	return old_count && ids.strings.count == old_count;
}

struct error *comparison_compute(struct comparison *comparison)
{
	TRY(comparison_select(comparison));
	TRY(comparison_choose_scale(comparison));
	AUTO(matcher) *matcher = matcher_create(comparison);
	struct merger merger = { .comparison = comparison, .matcher = matcher };
	struct stack_tallies tallies[SIDE_COUNT];

	comparison->has_stacks = !comparison->omits_callers &&
				 profile_has_stacks(comparison->sides[SIDE_OLD].profile) &&
				 profile_has_stacks(comparison->sides[SIDE_NEW].profile);
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		tallies[side] = tally_stacks(comparison, side);
		add_functions(&merger, side, tallies[side].total);
	}
	matcher_finish(matcher);
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		merge_stacks(&merger, side, tallies[side]);
		free(tallies[side].own);
		free(tallies[side].total);
	}
	hash_map_release(&merger.children);
	count_children(comparison);
	comparison_count_tests(comparison);
	comparison->has_same_binaries = ran_the_same_binaries(comparison);
	return NULL;
}

bool comparison_wants_any(const struct comparison *comparison)
{
	vector_for_each (function, &comparison->functions)
		if (function->is_wanted)
			return true;
	return false;
}

struct change comparison_change(const struct comparison *comparison, const struct tallies *part,
				size_t tests)
{
	const struct tallies *whole = &comparison->whole;
	double old_whole = whole->of[SIDE_OLD].amount, threshold = noise_threshold(tests);
	struct change change = { .amounts = { part->of[SIDE_OLD].amount,
					      part->of[SIDE_NEW].amount * comparison->scale } };

	for (enum side side = 0; side < SIDE_COUNT; side++)
		change.shares[side] = 100 * part->of[side].amount / whole->of[side].amount;
	change.growth = 100 * (change.amounts[SIDE_NEW] - change.amounts[SIDE_OLD]) / old_whole;
	change.is_noise = noise_evidence(part, whole, comparison->scale) <= threshold;
	change.is_share_noise =
		noise_evidence(part, whole, old_whole / whole->of[SIDE_NEW].amount) <= threshold;
	return change;
}

void comparison_release(struct comparison *comparison)
{
	for (enum side side = 0; side < SIDE_COUNT; side++)
		selection_release(&comparison->sides[side].selection);
	vector_release(&comparison->functions);
	vector_release(&comparison->whole_libraries);
	vector_release(&comparison->nodes);
	call_tree_release(&comparison->tree);
	string_table_release(&comparison->strings);
}
