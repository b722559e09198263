/*
 * When a CPU goes offline, the kernel switches off its system-wide events for good, and tells
 * nobody. So each CPU gets a sentinel: a system-wide event that counts time. A sentinel that has
 * stopped shows that the CPU left, and its count says when.
 */
#include "cpu_presence.h"

#include <poll.h>
#include <unistd.h>

#include "abilities.h"
#include "base/clock.h"
#include "proc.h"

enum {
	/* The clock of an old board moves only with the scheduler's tick. */
	SLOWEST_TICK_MS = 11
};

static uint64_t read_sentinel(const struct cpu_presence *presence)
{
	uint64_t count_ns;

	return read(presence->sentinel, &count_ns, sizeof(count_ns)) == sizeof(count_ns) ? count_ns
											 : 0;
}

static bool open_sentinel(struct cpu_presence *presence)
{
	struct attributes clock = { .type = TYPE_SOFTWARE,
				    .config = SOFTWARE_CPU_CLOCK,
				    .exclude_kernel = true,
				    .exclude_hv = true };

	presence->sentinel = event_open(&clock, -1, (int)presence->cpu);
	presence->sentinel_ns = read_sentinel(presence);
	return presence->sentinel >= 0;
}

static bool sentinel_runs(struct cpu_presence *presence)
{
	presence->sentinel_ns = read_sentinel(presence);
	for (int waited_ms = 0; read_sentinel(presence) == presence->sentinel_ns; waited_ms++) {
		if (waited_ms == SLOWEST_TICK_MS)
			return false;
		poll(NULL, 0, 1);
	}
	return true;
}

/* Unlike /proc/stat, this table has a column for an offline CPU. It grows if the CPU was up. */
static uint64_t count_softirqs(uint32_t cpu)
{
	AUTO_LINE_READER table = { 0 };
	uint64_t sum = 0;

	line_reader_open(&table, "/proc/softirqs");
	for (char *line; (line = line_reader_next(&table));) {
		char *rest = strchr(line, ':');
		uint64_t count = 0;

		for (uint32_t column = 0; rest && column <= cpu; column++)
			count = strtoull(rest + (column == 0), &rest, 10);
		sum += count;
	}
	return sum;
}

void cpu_presence_watch_closely(struct cpu_presence *presence)
{
	presence->has_sentinel = true;
	presence->looked_ns = monotonic_ns();
	presence->is_online = open_sentinel(presence);
	if (!presence->is_online)
		presence->softirqs = count_softirqs(presence->cpu);
}

static void look_at_sentinel(struct cpu_presence *presence, struct cpu_news *news)
{
	uint64_t counted_ns = presence->sentinel_ns, softirqs = presence->softirqs;

	if (presence->is_online) {
		if (sentinel_runs(presence))
			return;
		news->has_left = true;
		news->unseen_since_ns +=
			presence->sentinel_ns - MIN(counted_ns, presence->sentinel_ns);
		cleanup_close(&presence->sentinel);
	}
	presence->softirqs = count_softirqs(presence->cpu);
	news->has_returned = presence->is_online = open_sentinel(presence);
	/* A CPU that left since the last look may have come and gone again too. */
	news->has_run_unseen =
		news->has_returned || news->has_left || presence->softirqs != softirqs;
}

static void look_at_list(struct cpu_presence *presence, const id_list *online,
			 struct cpu_news *news)
{
	bool is_online = id_list_contains(online, presence->cpu);

	news->has_left = presence->is_online && !is_online;
	news->has_returned = news->has_run_unseen = !presence->is_online && is_online;
	presence->is_online = is_online;
}

struct cpu_news cpu_presence_look(struct cpu_presence *presence, const id_list *online)
{
	struct cpu_news news = { .unseen_since_ns = presence->looked_ns };

	presence->looked_ns = monotonic_ns();
	if (presence->has_sentinel)
		look_at_sentinel(presence, &news);
	else
		look_at_list(presence, online, &news);
	news.unseen_since_ns = MIN(news.unseen_since_ns, presence->looked_ns);
	presence->has_left |= news.has_left;
	return news;
}

void cpu_presence_release(struct cpu_presence *presence)
{
	if (presence->has_sentinel)
		cleanup_close(&presence->sentinel);
}
