/*
 * Picks the words for a stack:
 *
 *     main > callback > read_config > pthread_mutex_lock > futex_wait > sys_futex > schedule
 *                       function      call
 */
#include "sites.h"

#include "base/text.h"

struct site_frame {
	struct located_code code;
	uint32_t path;
};

struct site_table *site_table_create(const struct profile *profile, struct names *names,
				     struct string_table *strings)
{
	struct site_table *table = xcalloc(1, sizeof(*table));

	table->profile = profile;
	table->steps = (struct step_table){ .names = names,
					    .strings = strings,
					    .paths = &table->unused_paths };
	vector_push(&table->paths, (struct path){ 0 });
	vector_extend_to(&table->places, profile->schedule->place_stacks.count);
	return table;
}

static bool is_own(const struct located_code *code)
{
	return code->owner != OWNED_BY_RUNTIME && code->is_named;
}

static uint32_t extend_path(struct site_table *table, uint32_t parent, uint32_t function,
			    const struct located_code *code)
{
	uint32_t number = 1 + hash_map_number(&table->path_numbers, parent, function);

	if (number == table->paths.count)
		vector_push(&table->paths,
			    (struct path){ parent, function, table->paths.items[parent].depth + 1,
					   is_own(code) ? code->name : NULL });
	return number;
}

/* Fills in the table's `stack`, outermost first. */
static void name_stack(struct site_table *table, uint32_t stack)
{
	const struct stack *stacks = table->profile->table.stacks.items;
	struct names *names = table->steps.names;
	uint32_t path = ROOT_PATH;

	table->frames.count = table->stack.count = 0;
	for (; !stack_is_root(stack); stack = stacks[stack].parent)
		vector_push(&table->frames, stacks[stack].frame);
	for (size_t depth = table->frames.count; depth--;) {
		struct location_list list = names_locations_of(names, table->frames.items[depth]);

		for (size_t i = 0; i < list.count; i++) {
			struct located_code code = step_table_code(&table->steps, list.items[i]);

			path = extend_path(table, path,
					   names_location(names, list.items[i])->function, &code);
			vector_push(&table->stack, (struct site_frame){ code, path });
		}
	}
}

/* How much a frame tells its reader of where a thread was. 0 is nothing. */
static int merit_of(const struct located_code *code)
{
	if (code->owner == OWNED_BY_USER)
		return 6;
	if (code->owner == OWNED_BY_UNKNOWN)
		return code->is_named ? 5 : 4;
	if (!code->is_kernel)
		return code->is_named ? 3 : 2;
	/* These are a tracepoint's own frames. */
	return code->is_named && !code->is_scheduler && !text_starts_with(code->name, "perf_");
}

static const struct site_frame *find_function(const struct site_table *table)
{
	const struct site_frame *best = NULL;
	int best_merit = 1;

	vector_for_each (frame, &table->stack) {
		if (merit_of(&frame->code) >= best_merit) {
			best_merit = merit_of(&frame->code);
			best = frame;
		}
	}
	return best;
}

static const char *keep(struct site_table *table, const char *text)
{
	struct string_table *strings = table->steps.strings;

	return string_table_get(strings, string_table_intern(strings, text));
}

static void find_call(struct site_table *table, const struct site_frame *function,
		      struct place_reading *reading)
{
	for (const struct site_frame *frame = function + 1; frame <= vector_last(&table->stack);
	     frame++) {
		const struct located_code *code = &frame->code;
		const char *name = code->is_kernel ? NULL : code->name;

		if (code->entry == ENTRY_PAGE_FAULT || code->entry == ENTRY_INTERRUPT)
			return;
		if (code->entry == ENTRY_SYSCALL)
			kernel_entry_of(code->name, &name);
		/* A library with no names will do, until something better comes. */
		if (!name ||
		    (!code->is_named &&
		     (reading->site.call || code->image == function->code.image)) ||
		    strcmp(name, function->code.name) == 0)
			continue;
		reading->site.call = keep(table, name);
		reading->site_path = frame->path;
		if (code->is_named)
			return;
	}
}

static bool is_timer_function(const char *name)
{
	return strstr(name, "hrtimer_wakeup") || strstr(name, "hrtimer_run_queues") ||
	       strstr(name, "hrtimer_interrupt") || strstr(name, "process_timeout") ||
	       strstr(name, "call_timer_fn") || strstr(name, "run_timer_softirq");
}

static void read_kernel_frames(const struct site_table *table, struct place_reading *reading)
{
	bool is_sending = false;

	vector_for_each (frame, &table->stack) {
		const struct located_code *code = &frame->code;

		if (!code->is_kernel)
			continue;
		if (code->entry == ENTRY_PAGE_FAULT)
			reading->site.trap = "page faults";
		reading->is_in_interrupt |= code->entry == ENTRY_INTERRUPT;
		reading->is_in_timer |= is_timer_function(code->name);
		is_sending |= strstr(code->name, "dev_queue_xmit") ||
			      strstr(code->name, "_finish_output");
		reading->is_local_delivery |= is_sending && strstr(code->name, "process_backlog");
	}
	reading->is_local_delivery &= !reading->is_in_interrupt;
	if (reading->is_in_interrupt)
		reading->site.trap = "interrupts";
}

const struct place_reading *site_table_read(struct site_table *table, uint32_t place)
{
	static const struct place_reading nowhere;

	if (place == NO_PLACE)
		return &nowhere;
	struct place_reading *reading = &table->places.items[place];

	if (reading->is_read)
		return reading;
	reading->is_read = true;
	name_stack(table, table->profile->schedule->place_stacks.items[place]);
	const struct site_frame *function = find_function(table);

	if (table->stack.count)
		reading->path = vector_last(&table->stack)->path;
	read_kernel_frames(table, reading);
	if (function) {
		reading->site.function = function->code.name;
		reading->site_path = function->path;
		find_call(table, function, reading);
	}
	return reading;
}

uint32_t site_table_common_path(const struct site_table *table, uint32_t first, uint32_t second)
{
	const struct path *paths = table->paths.items;

	while (first != second) {
		if (paths[first].depth >= paths[second].depth)
			first = paths[first].parent;
		else
			second = paths[second].parent;
	}
	return first;
}

struct why_stack site_table_stack(const struct site_table *table, uint32_t path,
				  struct arena *storage)
{
	const struct path *paths = table->paths.items;
	size_t count = paths[path].depth;
	uint32_t *functions = arena_alloc(storage, (count + 1) * sizeof(*functions));

	for (; path != ROOT_PATH; path = paths[path].parent)
		functions[paths[path].depth - 1] = paths[path].function;
	return (struct why_stack){ functions, count };
}

void site_table_destroy(struct site_table *table)
{
	if (!table)
		return;
	step_table_release(&table->steps);
	hot_paths_release(&table->unused_paths);
	vector_release(&table->paths);
	hash_map_release(&table->path_numbers);
	vector_release(&table->places);
	vector_release(&table->frames);
	vector_release(&table->stack);
	free(table);
}
