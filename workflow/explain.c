/* Loads a recording with its schedule, and prints why its slow intervals were slow. */
#include "workflow/explain.h"

#include "report/view/trust_view.h"
#include "report/view/why_view.h"

struct error *explain_run(struct explain *job)
{
	struct analysis *analysis = &job->analysis;
	struct why_question question = { &job->choice, job->choice.marker_min_ms >= 0 };
	struct profile_options for_samples = { 0 };
	AUTO_WHY why = { 0 };

	TRY(filter_prepare(&job->choice, &for_samples));
	why_prepare(&analysis->loading, &analysis->naming);
	analysis->needs_no_samples = true;
	TRY(analysis_load(analysis));
	TRY(why_compute(analysis->profile, analysis->names, &question, &why));
	if (job->format == TABLE_TEXT)
		why_view_text(stdout, &why);
	else
		why_view_rows(stdout, job->format, &why, analysis->names);
	/* The answer comes before the doubts about it. main checks that it was written. */
	fflush(stdout);
	why_narrow_profile(&why, analysis->profile);
	trust_view_stacks(NULL, analysis->profile);
	return analysis_conclude(analysis, NULL);
}

void explain_release(struct explain *job)
{
	analysis_release(&job->analysis);
	filter_release(&job->choice);
}
