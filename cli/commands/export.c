#include "workflow/export.h"
#include "../analysis_options.h"

static struct error *run_export(const struct command *command, int argc, char **argv)
{
	static const char *const formats[] = {
		[EXPORT_FOLDED] = "folded", [EXPORT_FIREFOX] = "firefox", [EXPORT_SVG] = "svg",
		[EXPORT_HTML] = "html",	    [EXPORT_PPROF] = "pprof",	  NULL,
	};
	AUTO_ANALYSIS analysis = { .naming.unnamed = UNNAMED_UNCHOSEN };
	AUTO_FREE string_list source_maps = { 0 };
	AUTO(source_files) *sources = NULL;
	struct html_options html = { &analysis.filter, .megabytes = HTML_DEFAULT_MEGABYTES };
	bool quotes_source = true;
	const char *path = NULL;
	enum export_format format = EXPORT_FOLDED;
	const struct option_spec specs[] = {
		CHOICE_OPTION(0, "format", &format, formats, "what to write"),
		OPTION(STRING, 'o', "output", &path, "FILE", "where to write it (standard output)"),
		OPTION(FLAG, 0, "source", &quotes_source, NULL,
		       "html: quote the hottest source lines (default); --no-source does not"),
		OPTION(REPEATED, 0, "source-map", &source_maps, "OLD=NEW",
		       "html: look under NEW for sources built under OLD"),
		OPTION(NUMBER, 0, "max-size", &html.megabytes, "MB",
		       "html: fold rare calls to stay under this size (10)"),
		ANALYSIS_OPTIONS(&analysis),
		END_OF_OPTIONS,
	};

	TRY(options_parse(command, specs, argc, argv, NULL));
	if (html.megabytes < HTML_LEAST_MEGABYTES || html.megabytes > HTML_MOST_MEGABYTES)
		return error_usage("--max-size must be from %g to %g", HTML_LEAST_MEGABYTES,
				   HTML_MOST_MEGABYTES);
	TRY(source_files_create(&source_maps, &sources));
	html.sources = quotes_source ? sources : NULL;
	return export_run(&analysis, format, &html, path);
}

const struct command export_command = {
	.name = "export",
	.summary = "Write a recording as a page, a flame graph or another tool's format",
	.example = "perfrig export --symfs perf-out/symfs -i perf-out/perf.data --format folded",
	.run = run_export,
};
