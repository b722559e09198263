#include "workflow/script.h"
#include "../analysis_options.h"

static struct error *run_script(const struct command *command, int argc, char **argv)
{
	AUTO_ANALYSIS analysis = { .loading = { .keep_cpus = true,
						.keep_times = true,
						.keep_payloads = true,
						.all_tasks = true },
				   .naming.unnamed = UNNAMED_BY_ADDRESS };
	AUTO_FREE string_list fields = { 0 };
	struct script_style style = { 0 };
	enum table_format format = TABLE_TEXT;
	bool hides_stacks = false;
	const struct option_spec specs[] = {
		OPTION(COMMAS, 'F', "fields", &fields, "FIELD,...",
		       "what to print, or changes such as +pid,-period"),
		OPTION(FLAG, 0, "ns", &style.in_nanoseconds, NULL, "print times to the nanosecond"),
		OPTION(FLAG, 'G', "hide-call-graph", &hides_stacks, NULL,
		       "one line for each sample"),
		FORMAT_OPTION(&format),
		ANALYSIS_OPTIONS(&analysis),
		REFUSED_OPTION(0, "header", "Use `perfrig info`."),
		REFUSED_OPTION('s', "script", "Read --format json from your own program."),
		REFUSED_OPTION('D', "dump-raw-trace", NULL),
		REFUSED_OPTION(0, "itrace", "Hardware traces are not decoded."),
		END_OF_OPTIONS,
	};

	TRY(options_parse(command, specs, argc, argv, NULL));
	TRY(script_fields_parse(&fields, &style));
	analysis.loading.keep_stacks = !hides_stacks;
	analysis.naming.lines = script_style_shows_lines(&style);
	return script_print_samples(&analysis, format, &style);
}

const struct command script_command = {
	.name = "script",
	.summary = "Print each sample with its stack, as perf script does",
	.example = "perfrig script -i perf-out/perf.data --symfs perf-out/symfs -F +pid",
	.run = run_script,
};
