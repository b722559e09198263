/* Adds up the charges into the hottest functions, calls and waits. */
#include "parts.h"

/* A thread with less of the time than this is taken to sleep because it has nothing to do. */
#define WORKING_PERCENT 2
/* A working thread's slight waits must not push the wait of a lock's holder off the screen. */
#define NOTABLE_WAIT_PERCENT 1

void share_list_add(share_list *shares, struct hash_map *numbers, const char *name, uint64_t period)
{
	uint32_t number = hash_map_number(numbers, (uintptr_t)name, 0);

	if (number == shares->count)
		vector_push(shares, (struct named_share){ name, 0 });
	shares->items[number].period += period;
}

static int compare_shares(const void *left, const void *right)
{
	const struct named_share *a = left, *b = right;

	return COMPARE(b->period, a->period) ?: strcmp(a->name, b->name);
}

void share_list_sort(share_list *shares)
{
	vector_sort(shares, compare_shares);
}

static const char *step_name(const struct attribution *attribution, uint32_t step)
{
	return step == NO_STEP ? NULL : attribution->paths.steps.items[step].name;
}

static struct code_place place_of(struct names *names, const struct attribution *attribution,
				  const struct charge *charge)
{
	const struct step *step = &attribution->paths.steps.items[charge->function];
	const struct location *location = names_location(names, charge->location);

	return (struct code_place){ step->name, step->image, location->file, location->line };
}

static int compare_places(const struct code_place *a, const struct code_place *b)
{
	return strcmp(a->function, b->function) ?: COMPARE(image_index(a->image), image_index(b->image)) ?: COMPARE(a->line, b->line);
}

static int compare_functions(const void *left, const void *right)
{
	const struct hot_function *a = left, *b = right;

	return COMPARE(b->period, a->period) ?: compare_places(&a->place, &b->place);
}

static bool has_code(const struct function *function)
{
	return !function_is_whole_library(function) && image_kind(function->image) == IMAGE_FILE &&
	       image_status(function->image)->code_path;
}

/* annotate shows the instructions of one function, and asks for an address if a name fits several.
 */
static void choose_annotated(struct summary *summary, struct names *names,
			     const struct attribution *running)
{
	const struct holder *hottest = NULL;
	size_t namesakes = 0;

	vector_for_each (holder, &running->holders)
		if (holder->is_users && (!hottest || holder->period > hottest->period) &&
		    has_code(names_function(names, holder - running->holders.items)))
			hottest = holder;
	if (!hottest)
		return;
	vector_for_each (holder, &running->holders)
		namesakes += holder->name == hottest->name;
	const struct function *function = names_function(names, hottest - running->holders.items);
	AUTO_FREE char *address = xasprintf(
		"0x%" PRIx64, function->symbol ? function->symbol->image_vaddr : function->offset);
	bool is_plain = function->symbol && namesakes == 1 && !strpbrk(hottest->name, "{$");

	summary->most_sampled = function->symbol ? hottest->name : summary_keep(summary, address);
	summary->to_annotate = is_plain ? hottest->name : summary_keep(summary, address);
}

void summary_rank_functions(struct summary *summary, struct names *names,
			    const struct attribution *running)
{
	AUTO_HASH_MAP rows = { 0 };
	AUTO_HASH_MAP line_periods = { 0 };
	AUTO_HASH_MAP call_periods = { 0 };
	AUTO_HASH_MAP call_numbers = { 0 };

	vector_for_each (charge, &running->charges) {
		struct code_place place = place_of(names, running, charge);
		uint64_t row = hash_map_number(&rows, charge->function, 0);
		uint64_t period = charge->weight.period;

		if (row == summary->functions.count)
			vector_push(&summary->functions,
				    (struct hot_function){ .place = place,
							   .is_users = charge->is_users });
		struct hot_function *function = &summary->functions.items[row];
		uint64_t on_line =
			hash_map_get(&line_periods, row << 32 | place.line, (uintptr_t)place.file)
				->number += period;

		function->period += period;
		if (place.file && on_line > function->line_period) {
			function->place = place;
			function->line_period = on_line;
		}
		if (charge->call == NO_STEP)
			continue;
		struct named_share call = { step_name(running, charge->call), period };

		share_list_add(&summary->calls, &call_numbers, call.name, period);
		call.period = hash_map_get(&call_periods, row, charge->call)->number += period;
		if (call.period > function->call.period)
			function->call = call;
	}
	vector_sort(&summary->functions, compare_functions);
	share_list_sort(&summary->calls);
	choose_annotated(summary, names, running);
}

struct wait_order {
	const struct summary *summary;
	uint64_t longest_ns; /* of a working thread */
};

static bool is_working(const struct summary *summary, const struct wait *wait)
{
	return percent_of(summary->threads.items[wait->group].period, summary->whole.period) >=
	       WORKING_PERCENT;
}

static bool delays_work(const struct wait_order *order, const struct wait *wait)
{
	return is_working(order->summary, wait) &&
	       percent_of(wait->weight.period, order->longest_ns) >= NOTABLE_WAIT_PERCENT;
}

static int compare_waits(const void *left, const void *right, void *order)
{
	const struct wait *a = left, *b = right;

	return COMPARE(delays_work(order, b), delays_work(order, a)) ?: COMPARE(b->weight.period, a->weight.period) ?: compare_places(&a->place, &b->place);
}

static bool is_cpu_wait(const char *step)
{
	return step && strcmp(step, CPU_WAIT_NAME) == 0;
}

/* A thread is pre-empted wherever it happens to be, so those waits share a row. */
static void add_cpu_wait(struct summary *summary, struct hash_map *rows, struct hash_map *longest,
			 struct wait wait)
{
	struct hash_entry *number = hash_map_get(rows, wait.group, 0);
	struct hash_entry *longest_ns = hash_map_get(longest, wait.group, 0);

	if (!number->number) {
		vector_push(&summary->waits,
			    (struct wait){ wait.place, .group = wait.group, .is_for_cpu = true });
		number->number = summary->waits.count;
	}
	struct wait *row = &summary->waits.items[number->number - 1];

	weight_add(&row->weight, wait.weight);
	if (wait.weight.period > longest_ns->number) {
		longest_ns->number = wait.weight.period;
		row->place = wait.place;
	}
}

void summary_rank_waits(struct summary *summary, struct names *names,
			const struct attribution *waiting)
{
	AUTO_HASH_MAP cpu_rows = { 0 };
	AUTO_HASH_MAP longest = { 0 };

	vector_for_each (charge, &waiting->charges) {
		struct wait wait = { .place = place_of(names, waiting, charge),
				     .call = step_name(waiting, charge->call),
				     .cause = step_name(waiting, charge->cause),
				     .group = charge->group,
				     .weight = charge->weight };

		if (is_cpu_wait(wait.call) || is_cpu_wait(wait.cause))
			add_cpu_wait(summary, &cpu_rows, &longest, wait);
		else
			vector_push(&summary->waits, wait);
	}
	struct wait_order order = { summary, 0 };

	vector_for_each (wait, &summary->waits)
		if (is_working(summary, wait))
			order.longest_ns = MAX(order.longest_ns, wait->weight.period);
	if (summary->waits.count)
		qsort_r(summary->waits.items, summary->waits.count, sizeof(struct wait),
			compare_waits, &order);
}
