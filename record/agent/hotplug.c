/* Opens a returning CPU's events again, and accounts for what it did before that. */
#include "hotplug.h"

#include "base/clock.h"

#define LOOK_INTERVAL_NS (100 * NS_PER_MS)
#define EAGER_INTERVAL_NS (10 * NS_PER_MS)

static void follow_cpu(struct collector *collector, struct cpu_rings *rings, const id_list *online)
{
	struct sampler *sampler = &collector->sampler;
	struct cpu_news news = cpu_presence_look(&rings->presence, online);
	bool must_reopen = sampler_must_reopen(sampler, rings);
	/* On another clock, all the samples that have not been sent yet are in doubt. */
	uint64_t since_ns = sampler->plan->tracker.use_clockid ? news.unseen_since_ns : 0;

	if (must_reopen && sampler->plan->has_switches && (news.has_left || news.has_returned)) {
		/* Its last switches may be later than the round's mark. */
		ring_mark_end(&rings->switches);
		switch_trail_break(&rings->trail, since_ns);
	}
	if (news.has_returned && !collector->has_stopped) {
		if (must_reopen)
			sampler_reopen(sampler, rings);
		scheduling_reopen(&collector->scheduling, rings->cpu);
	}
	if (must_reopen && news.has_run_unseen) {
		doubts_open_gap(&collector->tracking.doubts, since_ns);
		collector->unsampled_ns +=
			rings->is_sampled ? monotonic_ns() - news.unseen_since_ns : 0;
	}
}

void hotplug_follow(struct collector *collector)
{
	struct sampler *sampler = &collector->sampler;
	AUTO_FREE id_list online = { 0 };

	/* Only the system's events die with a CPU, and then no round may go out unchecked. */
	if (!sampler->target->is_system) {
		if (monotonic_ns() - sampler->cpus.items[0].presence.looked_ns < LOOK_INTERVAL_NS)
			return;
		cpu_list_read("online", &online);
	}
	vector_for_each (rings, &sampler->cpus)
		follow_cpu(collector, rings, &online);
}

uint64_t hotplug_longest_sleep_ns(const struct collector *collector)
{
	vector_for_each (rings, &collector->sampler.cpus)
		if (collector->sampler.target->is_system && rings->presence.has_left)
			return EAGER_INTERVAL_NS;
	return LOOK_INTERVAL_NS;
}
