/* Loads what a summary needs, and prints it. */
#include "workflow/summarise.h"

#include "report/view/summary_view.h"

struct error *summarise_run(struct summarise *job)
{
	struct analysis *analysis = &job->analysis;
	struct summary_style style = { .suggests_make = job->suggests_make,
				       .needs_input_flags =
					       analysis->input || analysis->loading.sources.symfs };
	AUTO(source_files) *sources = NULL;

	TRY(source_files_create(&job->source_maps, &sources));
	style.sources = sources;
	analysis->loading.keep_stacks = analysis->loading.keep_timeline = true;
	analysis->naming.lines = analysis->naming.joins_strays = true;
	if (analysis->inline_frames == SWITCH_DEFAULT)
		analysis->inline_frames = SWITCH_ON;
	analysis->shows_programs = analysis->is_about_code = true;
	TRY(analysis_load(analysis));
	AUTO_SUMMARY summary =
		summary_compute(analysis->profile, analysis->names, &analysis->filter);

	summary_view_print(stdout, &summary, &style);
	return analysis->is_strict ? analysis_conclude(analysis, NULL) : NULL;
}

void summarise_release(struct summarise *job)
{
	analysis_release(&job->analysis);
	vector_release(&job->source_maps);
}
