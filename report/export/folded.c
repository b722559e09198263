/* Writes folded stacks: one line for each distinct stack, with its number of samples. */
#include "report/export/folded.h"

#include "base/log.h"
#include "base/string_table.h"
#include "report/query/call_tree.h"
#include "report/query/folded_words.h"
#include "report/query/measure.h"

struct folder {
	const struct profile *profile;
	struct names *names;
	struct string_table words; /* Frames that read the same are merged. */
	struct buffer scratch;
	bool prints_periods;
};

static uint32_t intern_scratch(struct folder *folder)
{
	uint32_t word = string_table_intern(&folder->words, buffer_string(&folder->scratch));

	buffer_truncate(&folder->scratch, 0);
	return word;
}

static uint32_t group_by_comm(void *context, const struct sample *sample)
{
	struct folder *folder = context;

	folded_append_comm(&folder->scratch,
			   tasks_thread(folder->profile->tasks, sample->thread)->comm);
	return intern_scratch(folder);
}

static uint32_t label_function(struct folder *folder, uint32_t function)
{
	folded_append_function(&folder->scratch, folder->names, function);
	return intern_scratch(folder);
}

static void label_frame(void *context, uint32_t frame, label_list *labels)
{
	struct folder *folder = context;
	struct location_list locations = names_locations_of(folder->names, frame);

	for (size_t i = 0; i < locations.count; i++)
		vector_push(labels,
			    label_function(
				    folder,
				    names_location(folder->names, locations.items[i])->function));
}

static void print_root(FILE *stream, const struct folder *folder, const struct call_tree *tree,
		       uint32_t root)
{
	struct call_tree_walk walk = call_tree_walk(tree, root);
	AUTO_BUFFER path = { 0 };

	while (call_tree_walk_next(&walk)) {
		const char *word =
			string_table_get(&folder->words, tree->nodes.items[walk.node].label);

		if (walk.is_leaving) {
			buffer_truncate(&path, path.size - strlen(word) - 1);
			continue;
		}
		buffer_append_string(&path, word);
		struct weight self = call_tree_self(tree, walk.node);

		if (self.samples)
			fprintf(stream, "%s %" PRIu64 "\n", buffer_string(&path),
				folder->prints_periods ? self.period : self.samples);
		buffer_append_string(&path, ";");
	}
}

void folded_export(FILE *stream, const struct profile *profile, struct names *names,
		   const struct selection *selection)
{
	struct folder folder = { .profile = profile,
				 .names = names,
				 .prints_periods = measure_uneven_period(profile, selection) > 0 };
	struct call_tree_labeller labeller = { group_by_comm, label_frame, NO_LABEL, &folder };
	AUTO_CALL_TREE tree = call_tree_build(profile, selection, &labeller);

	for (uint32_t node = 0; node < tree.nodes.count; node++)
		if (tree.nodes.items[node].parent == NO_NODE)
			print_root(stream, &folder, &tree, node);
	if (folder.prints_periods) {
		struct measure measure = measure_of_selection(profile, selection);

		log_note(
			"the samples stand for unequal amounts, so each line counts %s, not samples",
			measure.kind == MEASURE_EVENTS ? measure.event : "nanoseconds");
	}
	string_table_release(&folder.words);
	buffer_release(&folder.scratch);
}
