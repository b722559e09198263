/*
 * A counter samples through an interrupt. Where the device tree names the wrong one, or secure
 * firmware keeps it, the event opens and counts, and no sample ever comes. Only a sample is proof.
 */
#include "counters.h"

#include <errno.h>
#include <sched.h>
#include <unistd.h>

#include "base/clock.h"
#include "on_cpus.h"
#include "proc.h"
#include "ring.h"

/* Hardware answers in a millisecond. An emulator on a busy host can take far longer. */
#define PROOF_CPU_TIME_NS (150 * NS_PER_MS)

enum {
	PROOF_PERIOD = 200000,
	SPINS_BETWEEN_LOOKS = 20000,
};

int counter_try(struct attributes *attributes, int cpu)
{
	struct attributes host_only = *attributes;
	int errnum = event_try(attributes, 0, cpu);

	host_only.exclude_guest = true;
	if ((errnum != EOPNOTSUPP && errnum != EINVAL) || !event_uses_counter(attributes) ||
	    event_try(&host_only, 0, cpu))
		return errnum;
	*attributes = host_only;
	return 0;
}

struct error *counters_explain_group(const char *member)
{
	return error_advise(
		error_new(
			"%s does not fit in its group: that needs more counters than a core has, or mixes PMUs",
			member),
		"Make the group smaller. Events outside groups take turns on the counters.");
}

/* Some counters, such as a Cortex-A8's or A9's, cannot leave out the kernel. */
static struct attributes plain_cycles(const struct abilities *can)
{
	return (struct attributes){ .type = TYPE_HARDWARE,
				    .config = HARDWARE_CYCLES,
				    .period_or_frequency = PROOF_PERIOD,
				    .disabled = true,
				    .exclude_kernel = !can->kernel_samples,
				    .exclude_hv = !can->kernel_samples };
}

static enum job_result await_sample(uint32_t cpu, const void *can)
{
	struct attributes cycles = plain_cycles(can);
	CLEANUP(ring_release) struct ring ring = { 0 };
	int fd = counter_try(&cycles, (int)cpu) ? -1 : event_open(&cycles, 0, (int)cpu);

	if (fd < 0 || !ring_add(&ring, fd, sysconf(_SC_PAGESIZE)))
		return JOB_NOT_RUN;
	uint64_t end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + PROOF_CPU_TIME_NS;

	ring_switch(&ring, EVENT_ENABLE);
	while (ring.head == ring.tail && clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns) {
		for (volatile int spins = 0; spins < SPINS_BETWEEN_LOOKS; spins++)
			;
		ring_mark_end(&ring);
	}
	if (ring.head != ring.tail)
		return JOB_DONE;
	/* If the CPU went offline, the kernel moved us, and its counter had no chance. */
	return sched_getcpu() == (int)cpu ? JOB_FAILED : JOB_NOT_RUN;
}

void counters_find_dead(const struct abilities *can, const id_list *cpus, id_list *dead)
{
	AUTO_FREE enum job_result *results = xcalloc(cpus->count, sizeof(*results));

	on_cpus_run(cpus, await_sample, can, results);
	for (size_t i = 0; i < cpus->count; i++)
		if (results[i] == JOB_FAILED)
			vector_push(dead, cpus->items[i]);
}

void counters_print(const struct abilities *can)
{
	AUTO_FREE id_list online = { 0 }, without = { 0 }, dead = { 0 };

	cpu_list_read("online", &online);
	vector_for_each (cpu, &online) {
		struct attributes cycles = plain_cycles(can);

		if (counter_try(&cycles, (int)*cpu))
			vector_push(&without, *cpu);
	}
	if (without.count < online.count)
		counters_find_dead(can, &online, &dead);
	AUTO_FREE char *dead_names = cpu_list_describe(&dead);

	printf("cycles=%s\n", without.count || dead.count ? "no" : "yes");
	if (dead.count)
		printf("dead_counters=%s\n", dead_names);
}
