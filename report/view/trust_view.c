#include "report/view/trust_view.h"

#include "base/log.h"
#include "base/text.h"
#include "report/query/name_doubts.h"

/* Smaller shares are not worth the reader's time, unless a wrong file is the cause. */
#define NOTABLE_PERCENT 1.0
#define MAX_STACK_FAULTS 4
#define MAX_IMAGES 8

struct finding {
	struct buffer text;
	const char *remedy;
	bool is_warning;
};

static void print_comment(FILE *report, const char *indent, const char *text)
{
	AUTO_BUFFER line = { 0 };

	text_append_printable(&line, text);
	fprintf(report, "# %s%s\n", indent, buffer_string(&line));
}

static void print_heading(FILE *report, const char *text)
{
	if (report)
		print_comment(report, "", text);
	else
		log_note("%s", text);
}

static void print_finding(FILE *report, struct finding *finding)
{
	const char *text = buffer_string(&finding->text);
	const char *remedy = finding->remedy ? finding->remedy : "";

	if (report) {
		print_comment(report, finding->is_warning ? "  Warning: " : "  ", text);
		if (*remedy)
			print_comment(report, "    ", remedy);
	}
	if (finding->is_warning && (!report || !log_shares_terminal()))
		log_warning("%s\n%s", text, remedy);
	else if (!report)
		log_note("%s\n%s", text, remedy);
	buffer_release(&finding->text);
}

void trust_view_stacks(FILE *report, const struct profile *profile)
{
	if (!profile_has_stacks(profile) || !profile->samples.count)
		return;
	AUTO_STACK_TRUST trust = stack_trust_compute(profile);
	AUTO_FREE char *heading = xasprintf("Stacks: %.1f%% complete, %.1f%% guessed, %.1f%% cut.",
					    percent_of(trust.complete, trust.samples),
					    percent_of(trust.guessed, trust.samples),
					    percent_of(trust.cut, trust.samples));

	print_heading(report, heading);
	for (size_t i = 0; i < MIN(trust.faults.count, MAX_STACK_FAULTS); i++) {
		const struct stack_fault *fault = &trust.faults.items[i];
		double percent = percent_of(fault->samples, trust.samples);

		if (percent < NOTABLE_PERCENT)
			break;
		struct stack_advice advice =
			stack_end_advice(fault->end, fault->image, profile->info->arch);
		struct finding finding = { .remedy = advice.remedy,
					   .is_warning = fault->end == STACK_FOREIGN_FRAMES };
		buffer_printf(&finding.text, "%.1f%% are %s in %s: %s.", percent,
			      fault->is_guess ? "guessed" : "cut", image_short_name(fault->image),
			      advice.cause);
		print_finding(report, &finding);
	}
	if (report)
		fputs("#\n", report);
}

static const char *unnamed_reason(struct image *image)
{
	if (image_status(image)->reason)
		return image_status(image)->reason;
	return image_kind(image) == IMAGE_UNKNOWN
		       ? "the recording has no mapping at these addresses"
		       : "no symbol covers these addresses";
}

/* A function's start and a lone address look alike, so the reader is told which the rows are. */
static void describe_grouping(const struct image_trust *image, uint64_t all_samples,
			      struct buffer *text)
{
	uint64_t grouped = image->by_tables + image->by_code;

	if (grouped)
		buffer_printf(text, " They are grouped by function%s.",
			      image->by_code * 100 > grouped
				      ? ", with bounds inferred from the code"
				      : "");
	if (percent_of(image->unnamed - grouped, all_samples) >= LEAST_SHOWN_PERCENT &&
	    image_status(image->image)->code_path)
		buffer_printf(text, " No function was found for %.1f%%.",
			      percent_of(image->unnamed - grouped, all_samples));
}

static bool describe_image(const struct image_trust *image, const struct name_trust *trust,
			   struct finding *finding)
{
	uint64_t all_samples = trust->samples;
	const struct image_status *status = image_status(image->image);
	const char *name = image_short_name(image->image);
	double unnamed = percent_of(image->unnamed, all_samples);
	double named = percent_of(image->samples - image->unnamed, all_samples);

	finding->remedy = status->remedy;
	finding->is_warning = status->verdict == IMAGE_MISMATCHED;
	AUTO_FREE char *share = finding->is_warning || unnamed >= NOTABLE_PERCENT
					? name_trust_unnamed_share(trust, image)
					: NULL;

	if (share)
		buffer_printf(&finding->text, "%s are shown as offsets in %s: %s.", share, name,
			      unnamed_reason(image->image));
	else if (status->verdict == IMAGE_UNPROVEN && named >= NOTABLE_PERCENT)
		buffer_printf(&finding->text, "%.1f%% of samples have unproven names in %s: %s.",
			      named, name, unnamed_reason(image->image));
	if (unnamed >= NOTABLE_PERCENT && trust->groups_by_function)
		describe_grouping(image, all_samples, &finding->text);
	return finding->text.size > 0;
}

static void print_doubts(FILE *report, const struct name_trust *trust)
{
	AUTO_NAME_DOUBTS doubts = name_doubts_find(trust->profile, trust->names);

	vector_for_each (doubt, &doubts.list) {
		struct finding finding = { .remedy = doubt->remedy };

		buffer_append_string(&finding.text, doubt->text);
		print_finding(report, &finding);
	}
}

void trust_view_names(FILE *report, const struct name_trust *trust)
{
	AUTO_FREE char *heading = xasprintf("Names: %.1f%% of samples are named.",
					    percent_of(trust->named, trust->samples));
	size_t shown = 0;

	if (!trust->samples)
		return;
	print_heading(report, heading);
	vector_for_each (image, &trust->images) {
		struct finding finding = { 0 };

		if (describe_image(image, trust, &finding) &&
		    (finding.is_warning || shown++ < MAX_IMAGES))
			print_finding(report, &finding);
		buffer_release(&finding.text);
	}
	print_doubts(report, trust);
}
