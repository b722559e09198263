/* `perfrig export`: a recording in another tool's format. */
#pragma once

#include "report/export/html.h"
#include "workflow/analysis.h"

enum export_format {
	EXPORT_FOLDED,
	EXPORT_FIREFOX,
	EXPORT_SVG,
	EXPORT_HTML,
	EXPORT_PPROF,
};

/* A NULL `path` is standard output. */
MUST_CHECK struct error *export_run(struct analysis *analysis, enum export_format format,
				    const struct html_options *html, const char *path);
