/* The table of the sets' tracepoints. */
#include "trace_sets.h"

#include "link.h"
#include "tracepoints.h"

enum need {
	NEEDED,
	OPTIONAL, /* Only some architectures or configurations have it. */
};

#define ONE(set, need, name)                                                                       \
	{                                                                                          \
		set, need, name, NULL                                                              \
	}
#define PAIR(set, need, stem) ONE(set, need, stem "_entry"), ONE(set, need, stem "_exit")

static const struct {
	uint8_t set, need;
	const char *name, *older_name;
} members[] = {
	/* Unlike sched_wakeup, this one always fires in the waker. Linux 4.3 added it. */
	{ TRACE_SCHED, NEEDED, "sched:sched_waking", "sched:sched_wakeup" },
	ONE(TRACE_SCHED, OPTIONAL, "sched:sched_migrate_task"),
	PAIR(TRACE_IRQ, NEEDED, "irq:irq_handler"),
	PAIR(TRACE_IRQ, NEEDED, "irq:softirq"),
	PAIR(TRACE_IRQ, OPTIONAL, "timer:hrtimer_expire"),
	PAIR(TRACE_IRQ, OPTIONAL, "timer:timer_expire"),
	PAIR(TRACE_IRQ, OPTIONAL, "ipi:ipi"),
	/* On x86, these interrupts do not pass through irq_handler. */
	PAIR(TRACE_IRQ, OPTIONAL, "irq_vectors:local_timer"),
	PAIR(TRACE_IRQ, OPTIONAL, "irq_vectors:reschedule"),
	PAIR(TRACE_IRQ, OPTIONAL, "irq_vectors:call_function"),
	PAIR(TRACE_IRQ, OPTIONAL, "irq_vectors:call_function_single"),
	ONE(TRACE_SYSCALLS, NEEDED, "raw_syscalls:sys_enter"),
	ONE(TRACE_SYSCALLS, NEEDED, "raw_syscalls:sys_exit"),
	ONE(TRACE_POWER, NEEDED, "power:cpu_frequency"),
	ONE(TRACE_POWER, NEEDED, "power:cpu_idle"),
	ONE(TRACE_POWER, OPTIONAL, "power:cpu_frequency_limits"),
};

static bool exists(const char *name)
{
	uint64_t id;
	AUTO(error) *error = tracepoint_find(name, &id);

	return !error;
}

/* Only wake-ups are worth their stacks. */
static enum event_role role_of(enum trace_set set, enum need need)
{
	if (set == TRACE_SCHED && need == NEEDED)
		return ROLE_SAMPLES;
	return set == TRACE_SYSCALLS ? ROLE_TARGET_TRACE : ROLE_SYSTEM_TRACE;
}

void trace_set_list(enum trace_set set, set_member_list *found)
{
	bool has_warned = false;

	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		uint64_t id;

		if (members[i].set != set)
			continue;
		enum event_role role = role_of(set, members[i].need);
		AUTO(error) *error = tracepoint_find(members[i].name, &id);

		if (!error) {
			vector_push(found, (struct set_member){ members[i].name, role });
		} else if (members[i].older_name && exists(members[i].older_name)) {
			vector_push(found, (struct set_member){ members[i].older_name, role });
		} else if (members[i].need == NEEDED && !has_warned) {
			link_warning("--trace %s is incomplete: %s.\n%s", trace_set_names[set],
				     error->message, error->advice);
			has_warned = true;
		}
	}
}
