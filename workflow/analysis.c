/* Loads a recording for a command, and closes with how far to trust it. */
#include "workflow/analysis.h"

#include <sys/stat.h>

#include "base/log.h"
#include "report/query/filter_words.h"
#include "report/view/programs_view.h"
#include "report/view/trust_view.h"
#include "workflow/default_input.h"

static void warn_if_empty(const struct analysis *analysis)
{
	struct filter relative = analysis->filter;

	/* The whole is then what passes. */
	relative.is_relative = true;
	AUTO_SELECTION selection =
		filter_select(&relative, analysis->profile, analysis->names, ALL_SOURCES,
			      analysis->counts_callers ? SELECT_ALL_CODE : SELECT_BY_LEAF);

	if (!analysis->profile->samples.count)
		log_warning("%s has no samples", analysis->input);
	else if (!selection.whole.samples)
		log_warning("no sample passes the filters");
}

/* They far outnumber the samples, and most have no stacks, so they would drown a report. */
static void drop_traced_samples(struct profile *profile)
{
	const struct recording_info *info = profile->info;
	AUTO_FREE bool *is_traced = xcalloc(info->sources.count, sizeof(*is_traced));
	size_t kept = 0;

	for (size_t i = 0; i < info->sources.count; i++) {
		AUTO_FREE char *word = xasprintf(" %s ", info->sources.items[i].name);

		is_traced[i] = strstr(info->traced, word);
	}
	for (size_t i = 0; i < profile->samples.count; i++) {
		if (is_traced[profile->samples.items[i].source])
			continue;
		if (profile->moments.count)
			profile->moments.items[kept] = profile->moments.items[i];
		profile->samples.items[kept++] = profile->samples.items[i];
	}
	profile->samples.count = kept;
	profile->moments.count = MIN(profile->moments.count, kept);
}

static void take_default_input(struct analysis *analysis)
{
	struct default_input found = default_input_find();

	analysis->input = found.recording;
	if (!analysis->loading.sources.symfs)
		analysis->loading.sources.symfs = found.symfs;
}

struct error *analysis_load(struct analysis *analysis)
{
	if (!analysis->input)
		take_default_input(analysis);
	analysis->loading.unwinding.no_guessing = analysis->guess == SWITCH_OFF;
	analysis->naming.keep_mangled = analysis->demangle == SWITCH_OFF;
	if (analysis->filter.marker_min_ms > 0 && !analysis->filter.markers.count &&
	    !analysis->needs_no_samples)
		return error_usage("--marker-min needs --marker NAME");
	TRY(filter_prepare(&analysis->filter, &analysis->loading));
	memory_prefer_huge_pages();
	TRY(profile_load(analysis->input, &analysis->loading, &analysis->profile));
	TRY(filter_check(&analysis->filter, analysis->profile));
	if (analysis->profile->info->traced && analysis->is_about_code &&
	    !analysis->filter.events.count && !analysis->loading.keep_payloads)
		drop_traced_samples(analysis->profile);
	filter_clip_waits(&analysis->filter, analysis->profile);
	if (analysis->loading.cpu_state >= CPU_STATE_OFF && !analysis->profile->has_off_cpu)
		return error_advise(error_new("%s has no off-CPU samples", analysis->input),
				    "Record with --off-cpu.");
	analysis->naming.inline_frames =
		analysis->inline_frames == SWITCH_DEFAULT
			? profile_has_stacks(analysis->profile)
			: analysis->inline_frames == SWITCH_ON && analysis->loading.keep_stacks;
	analysis->names = names_create(analysis->profile, &analysis->naming);
	if (!analysis->shows_programs)
		programs_view(NULL, analysis->profile);
	analysis->is_damaged = recording_warn(analysis->profile->recording);
	if (analysis->needs_no_samples)
		return NULL;
	filter_resolve_words(&analysis->filter, analysis->profile, analysis->names,
			     analysis->input);
	warn_if_empty(analysis);
	return NULL;
}

struct error *analysis_check_output(const struct analysis *analysis, const char *path)
{
	bool is_piped = strcmp(analysis->input, "-") == 0;
	struct stat from, to;

	if (path && stat(is_piped ? "/dev/stdin" : analysis->input, &from) == 0 &&
	    stat(path, &to) == 0 && S_ISREG(to.st_mode) && from.st_dev == to.st_dev &&
	    from.st_ino == to.st_ino)
		return error_advise(error_usage("%s is the recording itself", path),
				    "Give -o another name.");
	return NULL;
}

struct error *analysis_open_output(const struct analysis *analysis, const char *path,
				   struct output *output)
{
	TRY(analysis_check_output(analysis, path));
	return output_open(path, output);
}

source_list analysis_sources(const struct analysis *analysis)
{
	const struct recording_info *info = analysis->profile->info;
	AUTO_FREE bool *has_samples = xcalloc(info->sources.count, sizeof(*has_samples));
	source_list sources = { 0 };

	vector_for_each (sample, &analysis->profile->samples)
		has_samples[sample->source] = true;
	for (uint32_t i = 0; i < info->sources.count; i++)
		if (has_samples[i] &&
		    filter_wants_source(&analysis->filter, &info->sources.items[i]))
			vector_push(&sources, i);
	return sources;
}

struct error *analysis_conclude(const struct analysis *analysis, FILE *report)
{
	AUTO_NAME_TRUST trust = name_trust_compute(analysis->profile, analysis->names);

	trust_view_names(report, &trust);
	if (analysis->is_strict && analysis->is_damaged)
		return error_of_kind(ERROR_GATE, "--strict: %s is damaged", analysis->input);
	if (analysis->is_strict && name_trust_has_mismatch(&trust))
		return error_of_kind(ERROR_GATE, "--strict: a binary is not the one that ran");
	vector_for_each (image, &trust.images)
		if (analysis->is_strict && image->samples && image_is_in_doubt(image->image))
			return error_of_kind(ERROR_GATE,
					     "--strict: %s lost mappings that its samples need",
					     analysis->input);
	return NULL;
}

void analysis_release(struct analysis *analysis)
{
	/* The process is about to end. Freeing a profile takes time, and only a leak check gains.
	 */
#ifdef PERFRIG_LEAK_CHECK
	if (analysis->names)
		names_destroy(analysis->names);
	if (analysis->profile)
		profile_destroy(analysis->profile);
#endif
	filter_release(&analysis->filter);
}
