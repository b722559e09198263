/* Sorts delays by length, and deals them out to their rows. */
#include "delays.h"

#include "base/sort.h"

uint32_t delays_origin(struct delays *delays, const char *name, const struct thread *thread)
{
	uint32_t who = hash_map_number(&delays->thread_numbers, (uintptr_t)thread->comm,
				       (uint64_t)thread->pid << 32 | thread->tid);
	uint32_t number = hash_map_number(&delays->origin_numbers, (uintptr_t)name, who);

	if (number == delays->origins.count)
		vector_push(&delays->origins, (struct delay_origin){ name, *thread });
	return number;
}

struct adder {
	const struct delays *delays;
	struct latency *latency;
	struct hash_map row_numbers;
	VECTOR(uint32_t) rows_plus_one;	   /* by origin */
	VECTOR(struct keyed_item) lengths; /* each with its row */
};

static uint32_t row_of(struct adder *adder, uint32_t origin_number)
{
	const struct delay_origin *origin = &adder->delays->origins.items[origin_number];
	struct latency *latency = adder->latency;
	uint32_t *known = &adder->rows_plus_one.items[origin_number];

	if (*known)
		return *known - 1;

	uint32_t name = string_table_intern(&latency->strings, origin->name);
	uint32_t comm = string_table_intern(
		&latency->strings, latency->query->kind == LATENCY_IRQ ? "" : origin->thread.comm);
	uint32_t row = hash_map_number(&adder->row_numbers, name, comm);

	if (row == latency->rows.count)
		vector_push(
			&latency->rows,
			(struct latency_row){ .name = string_table_get(&latency->strings, name),
					      .comm = string_table_get(&latency->strings, comm) });
	*known = row + 1;
	return row;
}

static struct latency_case case_of(const struct adder *adder, const struct delay *delay)
{
	return (struct latency_case){ delay->start_ns, delay->length_ns,
				      adder->delays->origins.items[delay->origin].thread.tid,
				      delay->cpu };
}

static void add_unfinished(struct adder *adder, const struct delay *delay)
{
	struct latency *latency = adder->latency;
	const char *name = adder->delays->origins.items[delay->origin].name;

	if (latency->unfinished_count++ &&
	    delay->length_ns <= latency->longest_unfinished.length_ns)
		return;
	latency->longest_unfinished = case_of(adder, delay);
	latency->longest_unfinished_name =
		string_table_get(&latency->strings, string_table_intern(&latency->strings, name));
}

static void add_measured(struct adder *adder, const struct delay *delay)
{
	uint32_t number = row_of(adder, delay->origin);
	struct latency_row *row = &adder->latency->rows.items[number];

	if (!row->count++ || delay->length_ns > row->worst.length_ns)
		row->worst = case_of(adder, delay);
	row->total_ns += delay->length_ns;
	row->histogram[63 - __builtin_clzll(delay->length_ns | 1)]++;
	vector_push(&adder->lengths, (struct keyed_item){ delay->length_ns, number });
}

static void find_percentiles(struct adder *adder)
{
	AUTO_FREE uint64_t *ranks = xcalloc(adder->latency->rows.count, sizeof(*ranks));

	sort_by_key(adder->lengths.items, adder->lengths.count);
	vector_for_each (length, &adder->lengths) {
		struct latency_row *row = &adder->latency->rows.items[length->item];
		uint64_t rank = ++ranks[length->item];

		if (rank == howmany(row->count, 2))
			row->p50_ns = length->key;
		if (rank == howmany(row->count * 99, 100))
			row->p99_ns = length->key;
	}
}

static uint64_t weight_of(const struct latency_row *row, enum latency_order order)
{
	if (order == LATENCY_BY_MAX)
		return row->worst.length_ns;
	return order == LATENCY_BY_TOTAL ? row->total_ns : row->count;
}

static int compare_rows(const void *left, const void *right, void *order)
{
	const struct latency_row *a = left, *b = right;
	enum latency_order by = *(const enum latency_order *)order;

	return COMPARE(weight_of(b, by), weight_of(a, by))
		       ?: strcmp(a->name, b->name) ?: strcmp(a->comm, b->comm);
}

void delays_add_up(const struct delays *delays, const bool *is_wanted,
		   const struct profile *profile, struct latency *latency)
{
	const struct filter *filter = latency->query->filter;
	AUTO_TIME_SET times = filter_times(filter, profile);
	struct adder adder = { .delays = delays, .latency = latency };

	vector_extend_to(&adder.rows_plus_one, delays->origins.count);
	vector_for_each (delay, &delays->all) {
		if (!is_wanted[delay->origin] || !filter_wants_cpu(filter, delay->cpu) ||
		    !time_set_holds(&times, delay->start_ns))
			continue;
		if (delay->state == DELAY_MEASURED)
			add_measured(&adder, delay);
		else if (delay->state == DELAY_UNFINISHED)
			add_unfinished(&adder, delay);
		else
			latency->doubtful_count++;
	}
	find_percentiles(&adder);
	if (latency->rows.count)
		qsort_r(latency->rows.items, latency->rows.count, sizeof(*latency->rows.items),
			compare_rows, (void *)&latency->query->order);
	hash_map_release(&adder.row_numbers);
	vector_release(&adder.rows_plus_one);
	vector_release(&adder.lengths);
}

void delays_release(struct delays *delays)
{
	vector_release(&delays->all);
	vector_release(&delays->origins);
	hash_map_release(&delays->thread_numbers);
	hash_map_release(&delays->origin_numbers);
}
