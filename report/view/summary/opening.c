/* The top of the summary: alerts, what ran, and its time by thread and by library. */
#include "sections.h"

#define MAX_ALERTS 2
#define MAX_ALERT_LINES 4
#define MAX_THREADS 5
#define SUBJECT_COLUMNS 56
#define THREAD_COLUMNS 44
#define LISTED_NAME_COLUMNS 32
#define NOTABLE_UNKNOWN_PERCENT 5

void write_alerts(struct block *block, const struct summary *summary)
{
	for (size_t i = 0; i < MIN(summary->alerts.count, MAX_ALERTS); i++) {
		const struct summary_finding *alert = &summary->alerts.items[i];
		AUTO_FREE char *text =
			xasprintf("Warning: %s %s", alert->text, alert->remedy ?: "");

		block_wrap(block, text, strlen("Warning: "), MAX_ALERT_LINES);
	}
	if (summary->alerts.count > MAX_ALERTS) {
		block_printf(block, "Warning: `perfrig report` shows %zu more.",
			     summary->alerts.count - MAX_ALERTS);
		block_end_line(block);
	}
	if (summary->alerts.count)
		block_end_line(block);
}

static void write_subject(struct block *block, const struct summary *summary)
{
	const struct recording_info *info = summary->profile->info;
	bool is_remote = *info->device && strcmp(info->device, "local") != 0;
	const char *place = is_remote ? info->device : info->hostname;

	block_printf(block, "Recorded ");
	block_put_name(block, summary->subject, SUBJECT_COLUMNS);
	if (summary->duration_ns)
		block_printf(block, " for %s",
			     measure_format(MEASURE_WALL_TIME, (double)summary->duration_ns).text);
	if (*place)
		block_printf(block, " on %s", place);
	if (*info->machine && block->column + strlen(info->machine) + 4 <= SUMMARY_COLUMNS)
		block_printf(block, " (%s)", info->machine);
	block_printf(block, ".");
	block_end_line(block);
}

static void write_load(struct block *block, const struct summary *summary)
{
	static const char *const nouns[] = { [MEASURE_CPU_TIME] = "CPU time",
					     [MEASURE_WAITING_TIME] = "waiting",
					     [MEASURE_WALL_TIME] = "running and waiting" };
	enum measure_kind kind = summary->measure.kind;
	uint32_t cpus = summary->profile->info->cpu_count;
	double busy = percent_of(summary->cpu_ns, summary->duration_ns);

	if (busy > 0 && summary->is_whole_system && !summary->is_filtered && cpus > 1)
		block_printf(block, "Its %" PRIu32 " CPUs were %.0f%% busy. ", cpus,
			     MIN(busy / cpus, 100));
	else if (busy > 0)
		block_printf(block, "It used %.*f%% of one CPU. ", busy < 1, busy);
	if (!summary->whole.samples)
		block_printf(block, "There are no samples to summarise.");
	else
		block_printf(block, "Shares are of %s%s %s%s (%" PRIu64 " sample%s).",
			     summary->is_filtered ? "the filtered " : "",
			     measure_format(kind, (double)summary->whole.period).text,
			     kind == MEASURE_EVENTS ? "" : "of ",
			     kind == MEASURE_EVENTS ? summary->measure.event : nouns[kind],
			     summary->whole.samples, summary->whole.samples == 1 ? "" : "s");
	block_end_line(block);
}

bool has_several_processes(const struct summary *summary)
{
	vector_for_each (group, &summary->threads)
		if (group->process != summary->threads.items[0].process &&
		    is_notable(summary, group->period))
			return true;
	return false;
}

char *thread_group_title(const struct summary *summary, const struct thread_group *group)
{
	return !has_several_processes(summary) || group->process == group->name
		       ? xstrdup(group->name)
		       : xasprintf("%s/%s", group->process, group->name);
}

static void write_thread(struct block *block, const struct summary *summary,
			 const struct thread_group *group)
{
	AUTO_FREE char *title = thread_group_title(summary, group);
	uint64_t life_ns =
		group->cpu_ns + group->runnable_ns + group->blocked_ns + group->unknown_ns;

	block_put_share(block, group->period, summary->whole.period);
	block_printf(block, "%s", title);
	if (group->count > 1)
		block_printf(block, " (%" PRIu32 " threads)", group->count);
	block_pad(block, THREAD_COLUMNS);
	if (percent_of(group->unknown_ns, life_ns) >= NOTABLE_UNKNOWN_PERCENT)
		block_printf(block, " its switches were lost for %.0f%% of the time",
			     percent_of(group->unknown_ns, life_ns));
	else if (life_ns)
		block_printf(block, " running %3.0f%%, waiting for a CPU %3.0f%%, asleep %3.0f%%",
			     percent_of(group->cpu_ns, life_ns),
			     percent_of(group->runnable_ns, life_ns),
			     percent_of(group->blocked_ns, life_ns));
	block_end_line(block);
}

static bool has_namesakes(const struct summary *summary)
{
	for (size_t i = 0; i < MIN(summary->threads.count, MAX_THREADS); i++) {
		const struct thread_group *group = &summary->threads.items[i];

		if (group->count > 1 && group->cpu_ns && is_notable(summary, group->period))
			return true;
	}
	return false;
}

static void write_threads(struct block *block, const struct summary *summary)
{
	uint64_t rest = summary->whole.period;
	size_t shown = 0;

	block_printf(block, "Threads");
	if (has_namesakes(summary)) {
		block_pad(block, THREAD_COLUMNS);
		block_printf(block, " The busiest of each row was");
	}
	block_end_line(block);
	vector_for_each (group, &summary->threads) {
		if (shown == MAX_THREADS || (shown && !is_notable(summary, group->period)))
			break;
		write_thread(block, summary, group);
		rest -= group->period;
		shown++;
	}
	if (!is_notable(summary, rest))
		return;
	block_put_share(block, rest, summary->whole.period);
	block_printf(block, "all others");
	block_end_line(block);
}

/* As many as fit on one line. */
static void write_shares(struct block *block, const struct summary *summary, const char *title,
			 const share_list *shares)
{
	if (!shares->count || !is_notable(summary, shares->items[0].period))
		return;
	block_printf(block, "%s", title);
	vector_for_each (share, shares) {
		size_t width = MIN(text_columns(share->name), LISTED_NAME_COLUMNS);

		if (!is_notable(summary, share->period) ||
		    block->column + width + strlen(", 99%") + 1 > SUMMARY_COLUMNS)
			break;
		block_printf(block, share == shares->items ? " " : ", ");
		block_put_name(block, share->name, width);
		block_printf(block, " %.0f%%", percent_of(share->period, summary->whole.period));
	}
	block_end_line(block);
}

void write_activity(struct block *block, const struct summary *summary)
{
	write_subject(block, summary);
	write_load(block, summary);
	if (!summary->whole.samples)
		return;
	block_end_line(block);
	write_threads(block, summary);
	write_shares(block, summary, "Libraries:", &summary->libraries);
	write_shares(block, summary, "Library calls:", &summary->calls);
}
