/* What every command that reads a recording shares: loading it, and the closing checks. */
#pragma once

#include <stdio.h>

#include "base/option_switch.h"
#include "base/output.h"
#include "report/query/filter.h"

struct analysis {
	const char *input;
	struct profile_options loading;
	struct names_options naming;
	struct filter filter;
	enum option_switch inline_frames, demangle, guess;
	bool is_strict, is_forced;
	bool needs_no_samples;
	bool is_about_code;  /* The events that `--trace` added are left out, unless --event is
				given. */
	bool counts_callers; /* The filters of code also pass a sample for its callers. */
	bool shows_programs; /* The command's own text opens with the programs that did not run. */

	struct profile *profile;
	struct names *names;
	bool is_damaged;
};

/* Loads the profile, and warns of what the recording lacks. */
MUST_CHECK struct error *analysis_load(struct analysis *analysis);

/* Fails if a result would replace the recording itself. */
MUST_CHECK struct error *analysis_check_output(const struct analysis *analysis, const char *path);
/* Checks that, and opens where the result goes. */
MUST_CHECK struct error *analysis_open_output(const struct analysis *analysis, const char *path,
					      struct output *output);

/* The events that have samples and pass the filter. The caller frees the items. */
typedef VECTOR(uint32_t) source_list;
source_list analysis_sources(const struct analysis *analysis);

/* Says how far to trust the names, as trust_view_names does, and applies --strict. */
MUST_CHECK struct error *analysis_conclude(const struct analysis *analysis, FILE *report);

void analysis_release(struct analysis *analysis);
#define AUTO_ANALYSIS CLEANUP(analysis_release) struct analysis
