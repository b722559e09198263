/* The loop of `report --tui`. */
#include "browser.h"

#include "annotate_page.h"
#include "base/text.h"
#include "record/session/stop_signals.h"
#include "report/view/screen.h"

struct error *browser_run(const struct analysis *analysis, const struct overhead_query *query,
			  struct source_files *files)
{
	const struct profile *profile = analysis->profile;
	AUTO_FREE source_list sources = analysis_sources(analysis);
	AUTO(screen) *screen = NULL;
	struct screen_options options = {
		.query = query,
		.annotate = annotate_page_write,
		.annotate_context = files,
		.source = sources.count ? sources.items[0] : 0,
		.callers_advice = profile_has_stacks(profile)
					  ? ""
					  : "No callers were recorded. Record with -g.",
	};
	uint64_t samples = 0;

	vector_for_each (sample, &profile->samples)
		samples += sample->weight.samples;
	AUTO_FREE char *heading =
		xasprintf("%s%s: %" PRIu64 " samples, %" PRIu64 " lost",
			  path_basename(analysis->input), analysis->is_damaged ? " (damaged)" : "",
			  samples, recording_health(profile->recording)->lost_samples);

	stop_signals_catch();
	TRY(screen_open(&options, &screen));
	screen_show(screen, profile, analysis->names, heading);
	while (!stop_signals_count() && screen_interact(screen) != SCREEN_QUIT)
		screen_await_key_or(-1);
	return NULL;
}
