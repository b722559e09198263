/* Says of each finding only what holds for most of its excess. */
#include "findings.h"

#include <math.h>

#define MOST 0.75
#define LEAST_LARGE_PERCENT 15
/* A finding counts for an interval in which it has this much of what is over the usual length. */
#define NOTABLE_SHARE 0.1

/* One finding's parts, the largest excess first. */
struct part_run {
	struct finding_part *parts;
	size_t count;	  /* of those that have an excess, or 1 */
	double excess_ns; /* theirs */
};

int64_t story_excess(const struct why_story *story, uint64_t slow_ns, uint64_t ordinary_ns)
{
	uint64_t usual_ns =
		story->ordinary_count
			? (unsigned __int128)ordinary_ns * story->slow.count / story->ordinary_count
			: 0;

	return (int64_t)(slow_ns - usual_ns);
}

static const struct why_link *last_link(const struct why_chain *chain)
{
	return &chain->links[chain->count - 1];
}

static void keep_common_site(struct why_link *link, size_t position, struct part_run run)
{
	double agreeing_ns = 0;

	for (size_t i = 0; i < run.count; i++)
		if (run.parts[i].part.chain.links[position].site.function == link->site.function)
			agreeing_ns += (double)run.parts[i].part.excess_ns;
	/* What took a thread off its CPU is no part of where it was. */
	link->site = (struct why_site){ .function = agreeing_ns >= MOST * run.excess_ns
							    ? link->site.function
							    : NULL };
}

/* The innermost of the user's functions that has most of the excess in it or below it. */
static uint32_t common_caller(const struct path *paths, struct part_run run, bool of_last)
{
	uint32_t best = ROOT_PATH;
	AUTO_HASH_MAP sums = { 0 };

	for (size_t i = 0; i < run.count; i++) {
		for (uint32_t at = run.parts[i].site_paths[of_last]; at != ROOT_PATH;
		     at = paths[at].parent) {
			uint64_t sum_ns = hash_map_get(&sums, at, 0)->number +=
				MAX(run.parts[i].part.excess_ns, 0);

			if (paths[at].own_name && paths[at].depth > paths[best].depth &&
			    (double)sum_ns >= MOST * run.excess_ns)
				best = at;
		}
	}
	return best;
}

static struct why_callers find_callers(const struct site_table *sites, struct part_run run,
				       bool of_last, struct arena *storage)
{
	const struct path *paths = sites->paths.items;
	uint32_t path = common_caller(paths, run, of_last);
	size_t depth = paths[path].depth, first = depth;
	const char **names = arena_alloc(storage, (depth + 1) * sizeof(*names));

	for (; path != ROOT_PATH; path = paths[path].parent)
		if (paths[path].own_name)
			names[--first] = paths[path].own_name;
	return (struct why_callers){ names + first, depth - first };
}

static int compare_spots(const void *left, const void *right)
{
	const struct why_spot *a = left, *b = right;

	return COMPARE(b->excess_ns, a->excess_ns);
}

static void find_spots(struct why_finding *finding, struct part_run run)
{
	AUTO_VECTOR(struct why_spot) spots = { 0 };
	AUTO_HASH_MAP calls = { 0 };
	AUTO_HASH_MAP numbers = { 0 };

	for (size_t i = 0; i < run.count; i++) {
		struct why_site site = last_link(&run.parts[i].part.chain)->site;
		uint32_t number = hash_map_number(
			&numbers, (uintptr_t)site.function,
			hash_map_number(&calls, (uintptr_t)site.call, (uintptr_t)site.trap));

		vector_extend_to(&spots, (size_t)number + 1);
		spots.items[number].site = site;
		spots.items[number].excess_ns += run.parts[i].part.excess_ns;
	}
	vector_sort(&spots, compare_spots);
	vector_for_each (spot, &spots)
		if (finding->spot_count < WHY_MAX_SPOTS)
			finding->spots[finding->spot_count++] = *spot;
	finding->spots_excess_ns = llround(run.excess_ns);
}

static bool is_inversion(const struct why_chain *chain)
{
	if (chain->count < 3)
		return false;
	const struct why_link *late = chain->links, *rival = last_link(chain);

	return rival[-1].state == WHY_PREEMPTED && late->priority != WHY_NO_PRIORITY &&
	       late->priority < rival->priority;
}

static int compare_rivals(const void *left, const void *right)
{
	const struct why_rival *a = left, *b = right;

	return COMPARE(b->excess_ns, a->excess_ns) ?: strcmp(a->comm, b->comm);
}

/* Gives the parts of the largest rival, which it moves to the front. */
static struct part_run find_rivals(struct why_finding *finding, struct part_run run)
{
	AUTO_VECTOR(struct why_rival) rivals = { 0 };
	AUTO_HASH_MAP numbers = { 0 };
	struct part_run largest = { .parts = run.parts };

	for (size_t i = 0; i < run.count; i++) {
		const char *comm = last_link(&run.parts[i].part.chain)->comm;
		uint32_t number = hash_map_number(&numbers, (uintptr_t)comm, 0);

		vector_extend_to(&rivals, (size_t)number + 1);
		rivals.items[number].comm = comm;
		rivals.items[number].excess_ns += run.parts[i].part.excess_ns;
	}
	vector_sort(&rivals, compare_rivals);
	vector_for_each (rival, &rivals)
		if (finding->rival_count++ < WHY_MAX_RIVALS)
			finding->rivals[rival - rivals.items] = *rival;
	finding->rivals_excess_ns = llround(run.excess_ns);
	largest.excess_ns = (double)finding->rivals->excess_ns;
	for (size_t i = 0; i < run.count; i++)
		if (last_link(&run.parts[i].part.chain)->comm == finding->rivals->comm)
			run.parts[largest.count++] = run.parts[i];
	return largest;
}

static struct why_finding describe(struct part_run run, const struct site_table *sites,
				   struct arena *storage)
{
	struct why_finding finding = { .chain = run.parts->part.chain };
	struct why_chain *chain = &finding.chain;

	if (chain->count > 1 && last_link(chain)[-1].state == WHY_PREEMPTED) {
		run = find_rivals(&finding, run);
		*chain = run.parts->part.chain;
	}
	chain->links = arena_memdup(storage, chain->links, chain->count * sizeof(*chain->links));
	struct why_callers callers = finding.late_callers =
		find_callers(sites, run, false, storage);

	if (chain->count > 1)
		callers = finding.culprit_callers = find_callers(sites, run, true, storage);
	for (size_t i = 0; i < chain->count; i++) {
		struct why_link *link = &chain->links[i];

		if (link->state == WHY_RUNNING) {
			link->site = (struct why_site){
				.function = callers.count ? callers.names[callers.count - 1] : NULL
			};
			find_spots(&finding, run);
		} else if (link->state != WHY_BLOCKED) {
			keep_common_site(link, i, run);
		}
	}
	for (size_t i = 0; chain->count > 1 && i < run.count; i++)
		finding.has_several_culprits |=
			last_link(&run.parts[i].part.chain)->tid != last_link(chain)->tid;
	finding.is_inversion = is_inversion(chain);
	return finding;
}

static int compare_by_finding(const void *left, const void *right)
{
	const struct finding_part *a = left, *b = right;

	return COMPARE(a->finding, b->finding) ?: COMPARE(a->order, b->order);
}

static int compare_findings(const void *left, const void *right)
{
	const struct why_finding *a = left, *b = right;

	return COMPARE(b->excess_ns, a->excess_ns) ?: COMPARE(b->ns, a->ns);
}

static size_t *count_intervals(const struct why_story *story, const struct finding_input *input)
{
	size_t *counts = xcalloc(input->ordinary_ns.count + 1, sizeof(*counts));

	vector_for_each (share, &input->slow_shares.entries) {
		double usual_ns = (double)input->ordinary_ns.items[share->key] /
				  (double)MAX(story->ordinary_count, 1);
		double over_ns = (double)story->slow.items[share->subkey].duration_ns -
				 (double)story->usual_ns;

		counts[share->key] += (double)share->number - usual_ns >= NOTABLE_SHARE * over_ns;
	}
	return counts;
}

static size_t count_leading(const struct why_story *story, double least_percent)
{
	size_t count = MIN(story->findings.count, 1);

	while (count < MIN(story->findings.count, WHY_MAX_MAIN_FINDINGS) &&
	       percent_of(MAX(story->findings.items[count].excess_ns, 0), story->excess_ns) >=
		       least_percent)
		count++;
	return count;
}

void story_find(struct why_story *story, struct finding_input *input,
		const struct site_table *sites, struct arena *storage)
{
	AUTO_FREE size_t *interval_counts = count_intervals(story, input);
	struct finding_part *parts = input->parts.items;

	for (size_t i = 0; i < input->parts.count; i++)
		parts[i].order = i;
	vector_sort(&input->parts, compare_by_finding);
	for (size_t end = 0; end < input->parts.count;) {
		struct part_run run = { .parts = &parts[end] };
		uint32_t number = run.parts->finding;
		uint64_t ns = 0;

		for (; end < input->parts.count && parts[end].finding == number; end++) {
			ns += parts[end].part.ns;
			if (!run.count || parts[end].part.excess_ns > 0) {
				run.count++;
				run.excess_ns += (double)parts[end].part.excess_ns;
			}
		}
		struct why_finding finding = describe(run, sites, storage);

		finding.ns = ns;
		finding.excess_ns = story_excess(story, ns, input->ordinary_ns.items[number]);
		finding.interval_count = interval_counts[number];
		story->excess_ns += MAX(finding.excess_ns, 0);
		vector_push(&story->findings, finding);
	}
	vector_sort(&story->findings, compare_findings);
	story->main_finding_count = count_leading(story, WHY_LEAST_MAIN_PERCENT);
	story->large_finding_count = count_leading(story, LEAST_LARGE_PERCENT);
}
