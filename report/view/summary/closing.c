/* The end of the summary: how far to trust it, the one remedy, and the commands that go deeper. */
#include "base/text.h"
#include "sections.h"

#define LABEL_COLUMNS 8
#define MAX_ADVICE_LINES 4
#define COMMAND_COLUMNS 54

/* Only what is whole, or wholly absent, may round to 100% or 0%. */
static double rounded(double percent)
{
	return percent > 0 && percent < 100 ? MIN(MAX(percent, 0.1), 99.9) : percent;
}

static void write_trust(struct block *block, const struct summary *summary)
{
	const struct summary_trust *trust = &summary->trust;
	AUTO_BUFFER text = { 0 };

	buffer_printf(&text, "Trust:  %.1f%% of samples are named.", rounded(trust->named));
	if (profile_has_stacks(summary->profile))
		buffer_printf(&text, " Stacks are %.1f%% complete, %.1f%% guessed, %.1f%% cut.",
			      rounded(trust->complete), rounded(trust->guessed),
			      rounded(trust->cut));
	if (trust->lost > 0)
		buffer_printf(&text, " %.1f%% of samples were lost.", rounded(trust->lost));
	if (trust->wrong_files)
		buffer_printf(&text, " %zu %s not what ran.", trust->wrong_files,
			      trust->wrong_files == 1 ? "file is" : "files are");
	if (trust->is_damaged)
		buffer_append_string(&text, " A part of the recording is missing.");
	block_wrap(block, buffer_string(&text), LABEL_COLUMNS, 2);
}

static void write_step(struct block *block, const char *command, const char *purpose)
{
	block_pad(block, LABEL_COLUMNS);
	block_printf(block, "%s", command);
	block_pad(block, COMMAND_COLUMNS);
	if (block->column + strlen(purpose) + strlen("  # ") <= SUMMARY_COLUMNS)
		block_printf(block, "  # %s", purpose);
	block_end_line(block);
}

/* A command that is cut would not run, so it is left out. So is one that make would expand. */
static void write_step_with(struct block *block, const char *start, const char *word,
			    const char *purpose)
{
	AUTO_BUFFER command = { 0 };

	buffer_append_string(&command, start);
	text_append_shell_word(&command, word);
	if (!strchr(word, '$') &&
	    LABEL_COLUMNS + text_columns(buffer_string(&command)) <= SUMMARY_COLUMNS)
		write_step(block, buffer_string(&command), purpose);
}

static void write_narrowing_step(struct block *block, const char *comm, bool suggests_make)
{
	const char *purpose = "the busiest alone";
	AUTO_BUFFER flag = { 0 };

	buffer_append_string(&flag, "--comms=");
	text_append_shell_word(&flag, comm);
	if (suggests_make)
		write_step_with(block,
				"make perf-summary PERF_SUMMARY_FLAGS=", buffer_string(&flag),
				purpose);
	else
		write_step_with(block, "perfrig summary --comms ", comm, purpose);
}

static void write_annotate_step(struct block *block, const struct summary *summary,
				bool suggests_make)
{
	AUTO_FREE char *purpose =
		xasprintf("%s, line by line", summary->most_sampled == summary->to_annotate
						      ? "the hottest code"
						      : summary->most_sampled);

	write_step_with(block, suggests_make ? "make perf-annotate SYMBOL=" : "perfrig annotate ",
			summary->to_annotate, purpose);
}

static void write_next_steps(struct block *block, const struct summary *summary,
			     const struct summary_style *style)
{
	block_printf(block, "Next:");
	if (has_several_processes(summary))
		write_narrowing_step(block, summary->threads.items[0].name, style->suggests_make);
	else if (summary->to_annotate)
		write_annotate_step(block, summary, style->suggests_make);
	if (style->suggests_make) {
		write_step(block, "make perf-html", "a flame graph and a timeline");
		write_step(block, "make perf-baseline", "after a change: make perf-run perf-diff");
		return;
	}
	write_step(block,
		   summary->waits.count ? "perfrig report --tui --cpu-state both"
					: "perfrig report --tui",
		   "browse every function and its callers");
	write_step(block, "perfrig export --format html -o report.html",
		   "a flame graph and a timeline");
	if (style->needs_input_flags) {
		block_pad(block, LABEL_COLUMNS);
		block_printf(block, "Each needs the -i and --symfs that this summary had.");
		block_end_line(block);
	}
}

void write_closing(struct block *block, const struct summary *summary,
		   const struct summary_style *style)
{
	if (summary->whole.samples)
		write_trust(block, summary);
	if (summary->advice.text) {
		AUTO_FREE char *text =
			xasprintf("Remedy: %s %s", summary->advice.text, summary->advice.remedy);

		block_wrap(block, text, LABEL_COLUMNS, MAX_ADVICE_LINES);
	}
	if (summary->whole.samples)
		write_next_steps(block, summary, style);
}
