/* Checks that two recordings can be judged, and puts the regressions between them in words. */
#include "diff_gate.h"

#include "base/log.h"
#include "report/query/regression.h"

#define MAX_LOST_PERCENT 1.0

/* Samples that one recording lacks would look like time that the other gained. */
static struct error *check_complete(const struct analysis *analysis)
{
	uint64_t lost = recording_health(analysis->profile->recording)->lost_samples;
	double lost_percent = percent_of(lost, lost + analysis->profile->samples.count);

	if (analysis->is_damaged)
		return error_advise(error_new("--fail-above cannot judge: %s is damaged or cut",
					      analysis->input),
				    "Record it again.");
	if (lost_percent > MAX_LOST_PERCENT)
		return error_advise(
			error_new("--fail-above cannot judge: %s lost %.1f%% of its samples",
				  analysis->input, lost_percent),
			"Record it again, at a lower frequency.");
	return NULL;
}

struct error *diff_gate_apply(const struct diff *diff, const struct comparison *comparison)
{
	for (enum side side = 0; side < SIDE_COUNT; side++)
		TRY(check_complete(&diff->sides[side]));
	struct regressions found = regressions_find(comparison, diff->fail_above);
	AUTO_FREE char *others =
		found.count > 1 ? xasprintf(", the worst of %zu", found.count) : xstrdup("");

	if (found.work_factor > 1)
		log_note("most functions grew in step, so the new program is taken to have done "
			 "%.2f times the work",
			 found.work_factor);
	if (found.count)
		return error_of_kind(ERROR_GATE,
				     "--fail-above %g: %s in %s grew by %.1f%% of the old total%s",
				     diff->fail_above, found.worst.function->name,
				     found.worst.function->library, found.worst.percent, others);
	if (!comparison_wants_any(comparison))
		log_warning("--fail-above had no function to judge");
	else if (found.doubtful.function)
		log_warning(
			"--fail-above cannot tell whether %s, which grew by %.1f%% of the old "
			"total, is slower or was given time that others saved\n"
			"Let the program end by itself, or count its work with --per-marker. If "
			"it does the same work each second, say so with --per second.",
			found.doubtful.function->name, found.doubtful.percent);
	else
		log_note("--fail-above %g: passed; noise could hide up to %.1f%% of the old total "
			 "in one function",
			 diff->fail_above, regressions_sensitivity(comparison));
	return NULL;
}
