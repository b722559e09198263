/* Each range knows the length of those before it, so an overlap takes two searches. */
#include "report/query/time_set.h"

static uint64_t length_through(const struct time_range *range, uint64_t time_ns)
{
	return range->earlier_ns + (MIN(time_ns, range->last_ns) - range->first_ns);
}

void time_set_add(struct time_set *set, uint64_t first_ns, uint64_t last_ns)
{
	struct time_range *last = set->ranges.count ? vector_last(&set->ranges) : NULL;

	if (last && first_ns <= last->last_ns)
		last->last_ns = MAX(last->last_ns, last_ns);
	else
		vector_push(&set->ranges,
			    (struct time_range){ first_ns, last_ns,
						 last ? length_through(last, first_ns) : 0 });
}

void time_set_intersect(struct time_set *set, const struct time_set *other)
{
	struct time_set both = { 0 };

	for (size_t i = 0, j = 0; i < set->ranges.count && j < other->ranges.count;) {
		const struct time_range *a = &set->ranges.items[i], *b = &other->ranges.items[j];
		uint64_t first_ns = MAX(a->first_ns, b->first_ns);

		if (first_ns <= MIN(a->last_ns, b->last_ns))
			time_set_add(&both, first_ns, MIN(a->last_ns, b->last_ns));
		++*(a->last_ns < b->last_ns ? &i : &j);
	}
	time_set_release(set);
	*set = both;
}

static size_t count_begun(const struct time_set *set, uint64_t time_ns)
{
	return sorted_upper_bound(set->ranges.items, set->ranges.count, first_ns, time_ns);
}

bool time_set_holds(const struct time_set *set, uint64_t time_ns)
{
	size_t begun = count_begun(set, time_ns);

	return begun && time_ns <= set->ranges.items[begun - 1].last_ns;
}

static uint64_t length_until(const struct time_set *set, uint64_t time_ns)
{
	size_t begun = count_begun(set, time_ns);

	return begun ? length_through(&set->ranges.items[begun - 1], time_ns) : 0;
}

uint64_t time_set_overlap(const struct time_set *set, uint64_t start_ns, uint64_t end_ns)
{
	return start_ns < end_ns ? length_until(set, end_ns) - length_until(set, start_ns) : 0;
}

/* The last time that has no more than this length of the set behind it. */
static uint64_t time_after(const struct time_set *set, uint64_t length_ns)
{
	size_t count =
		sorted_upper_bound(set->ranges.items, set->ranges.count, earlier_ns, length_ns);

	if (!count)
		return 0;
	const struct time_range *range = &set->ranges.items[count - 1];

	return range->first_ns +
	       MIN(length_ns - range->earlier_ns, range->last_ns - range->first_ns);
}

uint64_t time_set_next(const struct time_set *set, uint64_t time_ns)
{
	return time_after(set, length_until(set, time_ns));
}

uint64_t time_set_take(const struct time_set *set, struct wait_rest *rest, uint64_t most_ns)
{
	uint64_t taken_ns = MIN(most_ns, rest->length_ns);

	rest->time_ns = time_after(set, length_until(set, rest->time_ns) + taken_ns);
	rest->length_ns -= taken_ns;
	return taken_ns;
}

uint64_t time_set_end_of(const struct time_set *set, struct wait_rest rest)
{
	return rest.length_ns
		       ? time_after(set, length_until(set, rest.time_ns) + rest.length_ns - 1) + 1
		       : rest.time_ns;
}

void time_set_release(struct time_set *set)
{
	vector_release(&set->ranges);
}
