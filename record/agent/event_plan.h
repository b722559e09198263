/* Decides what to sample, from what was asked and what the kernel can do, and says what differs. */
#pragma once

#include "abilities.h"
#include "perfdata/wire/request.h"
#include "tracepoints.h"

enum event_role {
	ROLE_SAMPLES,
	/* These two are the sets of `--trace` that have no stacks. */
	ROLE_SYSTEM_TRACE,
	ROLE_TARGET_TRACE, /* It stays with the target when the rest is widened to the system. */
};

struct planned_event {
	char *name;
	char *tracepoint; /* "SYSTEM:EVENT", or NULL */
	struct attributes attributes;
	enum event_role role;
	id_list missing_cpus;
	bool is_of_set; /* `--trace` added it */
	bool is_member; /* of a group with the event before it */
	field_list code_fields;
	int held_fd; /* see event_hold */
};

/*
 * The event that the recording credits with the records of tasks, mappings and switches. It is the
 * first, since perf gives that one the records that name no event.
 */
enum {
	LEAD_EVENT = 0
};

struct event_plan {
	VECTOR(struct planned_event) events;
	/*
	 * An event with no samples that reports tasks and mappings. It has rings of its own, so
	 * that no flood of samples can push out a name.
	 */
	struct attributes tracker;
	/* An event that reports nothing yet, and whose records would end like the others'. */
	struct attributes blank;
	bool may_enlarge_copies; /* The user has not chosen their size. */
	bool has_switches, has_wakers;
	uint32_t stack_copy_size; /* or 0 */
};

MUST_CHECK struct error *event_plan_choose(const struct request *request,
					   const struct abilities *can, const id_list *online_cpus,
					   struct event_plan *plan);
bool event_plan_has_role(const struct event_plan *plan, enum event_role role);
bool event_plan_sees_kernel(const struct event_plan *plan);
void event_plan_release(struct event_plan *plan);

/* Recordings number the sources from 1, instead of listing an id for each thread and CPU. */
static inline uint64_t source_id(size_t index)
{
	return index + 1;
}
