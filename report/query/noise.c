/* The statistics that tell a change from sampling noise. */
#include "report/query/noise.h"

#include <math.h>

#define FALSE_ALARM_RATE 0.01

struct counts {
	double of[SIDE_COUNT];
};

double noise_threshold(size_t tests)
{
	return log((double)MAX(tests, 1) / FALSE_ALARM_RATE);
}

/* With uneven periods, fewer samples of this one size would be as noisy. */
static double effective_period(struct tally tally)
{
	return tally.amount > 0 ? tally.squares / tally.amount : 0;
}

/* The part's amounts in samples of its own size. Of the two sides, the coarser one decides. */
static struct counts effective_counts(const struct tallies *part, const struct tallies *whole)
{
	struct counts counts = { 0 };
	double coarseness = 0;

	for (enum side side = 0; side < SIDE_COUNT; side++)
		coarseness = MAX(coarseness, effective_period(part->of[side]) /
						     effective_period(whole->of[side]));
	if (coarseness > 0)
		for (enum side side = 0; side < SIDE_COUNT; side++)
			counts.of[side] = part->of[side].amount /
					  (coarseness * effective_period(whole->of[side]));
	return counts;
}

/* How unlikely the counts are, if they should stand as `expected` do to each other. */
static double divergence(struct counts counts, struct counts expected)
{
	double factor = (counts.of[SIDE_OLD] + counts.of[SIDE_NEW]) /
			(expected.of[SIDE_OLD] + expected.of[SIDE_NEW]);
	double sum = 0;

	for (enum side side = 0; side < SIDE_COUNT; side++)
		if (counts.of[side] > 0)
			sum += counts.of[side] *
			       log(counts.of[side] / (factor * expected.of[side]));
	return sum;
}

static struct counts counts_for_equal_amounts(const struct tallies *whole, double scale)
{
	return (struct counts){ { 1 / effective_period(whole->of[SIDE_OLD]),
				  1 / (scale * effective_period(whole->of[SIDE_NEW])) } };
}

double noise_evidence(const struct tallies *part, const struct tallies *whole, double scale)
{
	return divergence(effective_counts(part, whole), counts_for_equal_amounts(whole, scale));
}

bool noise_can_tell(const struct tallies *part, const struct tallies *whole, double scale)
{
	struct counts counts = effective_counts(part, whole),
		      expected = counts_for_equal_amounts(whole, scale);
	double sum = counts.of[SIDE_OLD] + counts.of[SIDE_NEW];

	return MAX(divergence((struct counts){ { sum, 0 } }, expected),
		   divergence((struct counts){ { 0, sum } }, expected)) > noise_threshold(1);
}

double noise_evidence_apart(const struct tallies *first, const struct tallies *second,
			    const struct tallies *whole)
{
	struct counts a = effective_counts(first, whole), b = effective_counts(second, whole), both;

	for (enum side side = 0; side < SIDE_COUNT; side++)
		both.of[side] = a.of[side] + b.of[side];
	return both.of[SIDE_OLD] + both.of[SIDE_NEW] > 0 ? divergence(a, both) + divergence(b, both)
							 : 0;
}
