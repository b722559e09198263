/* Writes folded stacks: one line for each distinct stack, with its number of samples. */
#include "report/export/folded.h"

#include "base/log.h"
#include "base/string_table.h"
#include "base/text.h"
#include "report/query/call_tree.h"
#include "report/query/measure.h"

struct folder {
	const struct profile *profile;
	struct names *names;
	struct string_table words; /* Frames that read the same are merged. */
	struct buffer scratch;
	bool prints_periods;
};

/* A semicolon inside a name would split its frame in two. */
static uint32_t intern_word(struct folder *folder, const char *name, const char *after)
{
	buffer_truncate(&folder->scratch, 0);
	text_append_printable(&folder->scratch, name);
	buffer_append_string(&folder->scratch, after);
	for (size_t i = 0; i < folder->scratch.size; i++)
		if (folder->scratch.data[i] == ';')
			folder->scratch.data[i] = ':';
	return string_table_intern(&folder->words, buffer_string(&folder->scratch));
}

static uint32_t group_by_comm(void *context, const struct sample *sample)
{
	struct folder *folder = context;

	return intern_word(folder, tasks_thread(folder->profile->tasks, sample->thread)->comm, "");
}

static uint32_t label_function(struct folder *folder, uint32_t number)
{
	const struct function *function = names_function(folder->names, number);
	const char *name = names_display(folder->names, number);
	/* Readers of this format know a library by the brackets around the whole frame. */
	bool is_open = !function->linked_name && name[0] == '[' && !text_ends_with(name, "]");
	AUTO_FREE char *closed = is_open ? xasprintf("[%s]", name) : NULL;

	return intern_word(folder, closed ?: name, function->is_kernel ? "_[k]" : "");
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
