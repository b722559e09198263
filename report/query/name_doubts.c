/* Finds the code that has more names than the one shown, and the inlined functions that are lost.
 */
#include "report/query/name_doubts.h"

#include "base/buffer.h"
#include "base/string_table.h"
#include "report/query/trust.h"
#include "symfs/symbols/java.h"

#define MAX_EXAMPLES 3
#define MAX_OTHER_NAMES 2
#define MAX_NAME_LENGTH 80

/* One reason why code may have several names. */
struct sharing {
	enum image_kind kind;
	const char *what, *remedy, *remedy_with_perf;
};

static const struct sharing sharings[] = {
	{ IMAGE_FILE, "code that several functions share",
	  "If they were folded, build with -Wl,--icf=none, and with gcc also -fno-ipa-icf.", NULL },
	{ IMAGE_JIT, "generated code whose address was reused",
	  "Have the runtime write a jitdump (node --perf-prof), which has each function's time.",
	  "Record with `perfrig record`, which notes when each line of the map is written." },
};

struct doubter {
	const struct profile *profile;
	struct names *names;
	uint64_t *own, *all; /* samples by frame: as the leaf, and anywhere */
	uint64_t samples;
	struct name_doubts doubts;
};

static void count_frames(struct doubter *doubter)
{
	const struct stack_table *table = &doubter->profile->table;
	AUTO_FREE uint64_t *by_stack = xcalloc(table->stacks.count, sizeof(*by_stack));

	vector_for_each (sample, &doubter->profile->samples) {
		by_stack[sample->stack] += sample->weight.samples;
		doubter->own[table->stacks.items[sample->stack].frame] += sample->weight.samples;
		doubter->samples += sample->weight.samples;
	}
	for (size_t i = table->stacks.count; i-- > STACK_END_COUNT;) {
		by_stack[table->stacks.items[i].parent] += by_stack[i];
		doubter->all[table->stacks.items[i].frame] += by_stack[i];
	}
}

static void add_brief_name(struct string_table *names, const char *linked_name)
{
	AUTO_FREE char *name = symbol_demangle(linked_name);
	AUTO_FREE char *brief = strlen(name) > MAX_NAME_LENGTH
					? symbol_without_template_arguments(name, "<…>")
					: NULL;

	string_table_intern(names, brief ?: name);
}

static void append_example(struct doubter *doubter, uint32_t number, struct buffer *text)
{
	const struct frame *frame = &doubter->profile->table.frames.items[number];
	uint32_t function = names_function_of(doubter->names, number);
	AUTO_FREE string_list others = { 0 };
	struct string_table briefs = { 0 }; /* its own first */

	add_brief_name(&briefs, names_function(doubter->names, function)->linked_name);
	image_other_names(frame->image, frame->offset, &others);
	vector_for_each (name, &others)
		add_brief_name(&briefs, *name);
	size_t other_count = briefs.strings.count - 1;

	buffer_printf(text, "%s may be %s", string_table_get(&briefs, 0),
		      other_count ? string_table_get(&briefs, 1)
				  : "another instance of that template");
	for (uint32_t i = 2; i <= MIN(other_count, MAX_OTHER_NAMES); i++)
		buffer_printf(text, " or %s", string_table_get(&briefs, i));
	if (other_count > MAX_OTHER_NAMES)
		buffer_printf(text, " or %zu more", other_count - MAX_OTHER_NAMES);
	string_table_release(&briefs);
}

/* What is known of a function's frames that have other names. */
struct shared_function {
	bool was_asked, is_shared;
	uint32_t frame;
	uint64_t own, all;
};

typedef VECTOR(struct shared_function) shared_functions;

static int compare_shared(const void *left, const void *right)
{
	const struct shared_function *a = left, *b = right;

	return COMPARE(b->own, a->own) ?: COMPARE(b->all, a->all) ?: COMPARE(a->frame, b->frame);
}

/* Marks the frames, and leaves the functions that have any, the hottest first. */
static void find_shared(struct doubter *doubter, enum image_kind kind, bool *is_shared,
			shared_functions *functions)
{
	const struct stack_table *table = &doubter->profile->table;
	AUTO_FREE string_list others = { 0 };
	size_t kept = 0;

	for (uint32_t i = 0; i < table->frames.count; i++) {
		const struct frame *frame = &table->frames.items[i];

		if (!doubter->all[i] || image_kind(frame->image) != kind)
			continue;
		uint32_t number = names_function_of(doubter->names, i);

		if (!names_function(doubter->names, number)->linked_name)
			continue;
		vector_extend_to(functions, (size_t)number + 1);
		struct shared_function *function = &functions->items[number];

		/* In a file, all of a function is shared or none of it. */
		if (kind == IMAGE_JIT || !function->was_asked) {
			others.count = 0;
			image_other_names(frame->image, frame->offset, &others);
			function->was_asked = true;
			function->is_shared = others.count > 0;
		}
		is_shared[i] = function->is_shared;
		if (is_shared[i]) {
			function->frame = i;
			function->own += doubter->own[i];
			function->all += doubter->all[i];
		}
	}
	vector_for_each (function, functions)
		if (function->all)
			functions->items[kept++] = *function;
	functions->count = kept;
	vector_sort(functions, compare_shared);
}

static void doubt_shared(struct doubter *doubter, const struct sharing *sharing)
{
	const struct profile *profile = doubter->profile;
	AUTO_FREE bool *is_shared = xcalloc(profile->table.frames.count, sizeof(*is_shared));
	AUTO_FREE shared_functions functions = { 0 };
	AUTO_BUFFER text = { 0 };
	uint64_t own = 0;

	find_shared(doubter, sharing->kind, is_shared, &functions);
	uint64_t all = functions.count ? samples_with_frames(profile, is_shared) : 0;

	if (percent_of(all, doubter->samples) < LEAST_SHOWN_PERCENT)
		return;
	vector_for_each (function, &functions)
		own += function->own;
	buffer_printf(&text, "%.1f%% of samples are in %s%s: ", percent_of(all, doubter->samples),
		      own < all ? "or under " : "", sharing->what);
	for (size_t i = 0; i < MIN(functions.count, MAX_EXAMPLES); i++) {
		buffer_append_string(&text, i ? "; " : "");
		append_example(doubter, functions.items[i].frame, &text);
	}
	if (functions.count > MAX_EXAMPLES)
		buffer_printf(&text, "; and so for %zu more", functions.count - MAX_EXAMPLES);
	buffer_append_string(&text, ".");
	bool is_perf = profile->info->producer != PRODUCER_PERFRIG && sharing->remedy_with_perf;

	vector_push(&doubter->doubts.list,
		    (struct name_doubt){ buffer_take(&text),
					 is_perf ? sharing->remedy_with_perf : sharing->remedy,
					 percent_of(own, doubter->samples) });
}

static void doubt_split_units(struct doubter *doubter)
{
	const struct profile *profile = doubter->profile;
	AUTO_FREE bool *was_seen = xcalloc(image_set_count(profile->images), sizeof(*was_seen));

	vector_for_each (frame, &profile->table.frames) {
		if (was_seen[image_index(frame->image)])
			continue;
		was_seen[image_index(frame->image)] = true;
		const char *missing = image_missing_split_unit(frame->image);

		if (missing)
			vector_push(
				&doubter->doubts.list,
				(struct name_doubt){
					xasprintf(
						"Inlined functions are missing in %s: it has split DWARF, and neither "
						"%s nor a .dwp package of this build was found.",
						image_short_name(frame->image), missing),
					"Add the tree that holds them to the symfs, with PERF_SYMBOL_DIRS or `perfrig symfs create --from`.",
					0 });
	}
}

/* The interpreter's own functions have names, so nothing else shows that the methods have none. */
static void doubt_java_runtime(struct doubter *doubter)
{
	const struct profile *profile = doubter->profile;
	uint64_t own = 0;

	if (profile->info->producer == PRODUCER_SIMPLEPERF)
		return;
	for (size_t i = 0; i < profile->table.frames.count; i++)
		if (doubter->own[i] && image_is_java_runtime(profile->table.frames.items[i].image))
			own += doubter->own[i];
	double percent = percent_of(own, doubter->samples);

	if (percent >= LEAST_SHOWN_PERCENT)
		vector_push(
			&doubter->doubts.list,
			(struct name_doubt){
				xasprintf(
					"%.1f%% of samples are in ART, and this recording cannot tell "
					"for which Java or Kotlin methods.",
					percent),
				JAVA_REMEDY, percent });
}

struct name_doubts name_doubts_find(const struct profile *profile, struct names *names)
{
	AUTO_FREE uint64_t *own = xcalloc(profile->table.frames.count, sizeof(*own));
	AUTO_FREE uint64_t *all = xcalloc(profile->table.frames.count, sizeof(*all));
	struct doubter doubter = { profile, names, own, .all = all };

	count_frames(&doubter);
	for (size_t i = 0; i < ARRAY_SIZE(sharings); i++)
		doubt_shared(&doubter, &sharings[i]);
	doubt_split_units(&doubter);
	doubt_java_runtime(&doubter);
	return doubter.doubts;
}

void name_doubts_release(struct name_doubts *doubts)
{
	vector_for_each (doubt, &doubts->list)
		free(doubt->text);
	vector_release(&doubts->list);
}
