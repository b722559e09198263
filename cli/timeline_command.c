#include "timeline_command.h"

#include "analysis_options.h"

struct error *timeline_command_run(const struct command *command, int argc, char **argv,
				   timeline_view *view)
{
	AUTO_ANALYSIS analysis = { .loading.keep_timeline = true, .needs_no_samples = true };
	enum table_format format = TABLE_TEXT;
	const struct option_spec specs[] = {
		INPUT_OPTION(&analysis),
		FORMAT_OPTION(&format),
		TASK_FILTER_OPTIONS(&analysis.filter),
		ALL_TASKS_OPTION(&analysis),
		MARKER_FILTER_OPTIONS(&analysis.filter),
		END_OF_OPTIONS,
	};

	TRY(options_parse(command, specs, argc, argv, NULL));
	TRY(analysis_load(&analysis));
	AUTO_PAGER pager = pager_open(format == TABLE_TEXT);
	view(pager.stream, format, analysis.profile, &analysis.filter);
	return NULL;
}
