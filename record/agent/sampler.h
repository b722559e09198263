/* The open events of every CPU. */
#pragma once

#include "base/hash_map.h"
#include "copy_sizes.h"
#include "event_plan.h"
#include "link.h"
#include "ring.h"
#include "target.h"

struct cpu_rings {
	uint32_t cpu;
	bool is_online;
	struct ring tasks, samples;
	struct copiers copiers;
};

struct sampler {
	const struct event_plan *plan;
	const struct target *target;
	VECTOR(struct cpu_rings) cpus;
	size_t sample_ring_size, task_ring_size;
	struct copy_sizes copy_sizes;
	struct hash_map event_by_kernel_id; /* the number is an index of the plan's events */
};

/* Lists the CPUs to record, and gives those that are online. */
MUST_CHECK struct error *sampler_choose_cpus(struct sampler *sampler, const char *wanted,
					     id_list *online);
/* Opens the events, switched off. `ring_pages` of 0 picks a size. */
MUST_CHECK struct error *sampler_open(struct sampler *sampler, const struct event_plan *plan,
				      const struct target *target, uint64_t ring_pages);
void sampler_start_tracking(const struct sampler *sampler);
void sampler_start_sampling(const struct sampler *sampler);
void sampler_stop(const struct sampler *sampler);
/* Changes to another size of stack copies, if the samples so far call for one. */
void sampler_fit_copies(struct sampler *sampler, uint64_t lost_samples);
/* Takes in CPUs that have come online. */
void sampler_follow_cpus(struct sampler *sampler);

/* The rings must be the first in the list. */
void sampler_add_to_poll(const struct sampler *sampler, poll_list *polled);
void sampler_after_poll(struct sampler *sampler, const poll_list *polled);
void sampler_release(struct sampler *sampler);
