/* Tries each feature of perf events, and explains a refusal. */
#include "abilities.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "kernel_maps.h"
#include "permissions.h"
#include "proc.h"
#include "tracepoints.h"

#define PROBE_PERIOD 1000000

int event_open_in_group(const struct attributes *attributes, int tid, int cpu, int leader)
{
	/* The kernel may write to its argument. */
	struct attributes copy = *attributes;

	copy.size = sizeof(copy);
	return (int)syscall(SYS_perf_event_open, &copy, tid, cpu, leader, 0UL);
}

int event_open(const struct attributes *attributes, int tid, int cpu)
{
	return event_open_in_group(attributes, tid, cpu, -1);
}

int event_hold(const struct attributes *attributes)
{
	int fd = event_open(attributes, 0, -1);

	fcntl(fd, F_SETFD, FD_CLOEXEC);
	return fd;
}

int event_try(const struct attributes *attributes, int tid, int cpu)
{
	AUTO_CLOSE int fd = event_open(attributes, tid, cpu);

	return fd < 0 ? errno : 0;
}

static int try_on_self(struct attributes attributes)
{
	attributes.period_or_frequency = PROBE_PERIOD;
	attributes.disabled = attributes.exclude_kernel = attributes.exclude_hv = true;
	return event_try(&attributes, 0, -1);
}

#define CLOCK_WORKS_WITH(...)                                                                      \
	(!try_on_self((struct attributes){ .type = TYPE_SOFTWARE, __VA_ARGS__ }))

void abilities_probe(struct abilities *can)
{
	struct attributes clock = { .type = TYPE_SOFTWARE, .disabled = true };
	AUTO_FREE id_list cpus = { 0 };

	*can = (struct abilities){ .errnum = try_on_self(clock) };
	uname(&can->names);
	const char *machine = arch_kernel_machine(can->names.machine);

	memmove(can->names.machine, machine, strlen(machine) + 1);
	can->architecture = architecture_of(arch_from_name(machine));
	if (can->errnum)
		return;
	can->kernel_samples = !event_try(&clock, 0, -1);
	clock.exclude_kernel = !can->kernel_samples;
	cpu_list_read("online", &cpus);
	can->whole_system = cpus.count && !event_try(&clock, -1, cpus.items[0]);
	can->sample_id_all = CLOCK_WORKS_WITH(.sample_id_all = true);
	can->mmap2 = CLOCK_WORKS_WITH(.mmap = true, .mmap2 = true);
	can->comm_exec = CLOCK_WORKS_WITH(.comm = true, .comm_exec = true);
	can->monotonic_clock = CLOCK_WORKS_WITH(.use_clockid = true, .clockid = CLOCK_MONOTONIC);
	can->mmap_build_ids = CLOCK_WORKS_WITH(.mmap = true, .mmap2 = true, .build_id = true);
	can->kernel_symbols = CLOCK_WORKS_WITH(.ksymbol = true);
	can->context_switches = CLOCK_WORKS_WITH(.context_switch = true);
	can->loss_counts = CLOCK_WORKS_WITH(.read_format = READ_FORMAT_LOST);
	can->chain_exclusion = CLOCK_WORKS_WITH(.exclude_callchain_user = true);
	can->stack_copies =
		can->architecture->sampled_register_mask &&
		CLOCK_WORKS_WITH(.sample_type = SAMPLE_REGS_USER | SAMPLE_STACK_USER,
				 .sample_regs_user = can->architecture->sampled_register_mask,
				 .sample_stack_user = 8192);
}

void abilities_print(const struct abilities *can)
{
	long max_sample_rate = proc_kernel_setting("perf_event_max_sample_rate", 0);
	const struct {
		const char *key;
		bool works;
	} answers[] = {
		{ "perf_events", can->errnum != ENOSYS },
		{ "user_samples", !can->errnum },
		{ "kernel_samples", can->kernel_samples },
		{ "system_wide", can->whole_system },
		{ "cpu_clock", !can->errnum },
		{ "tracepoints", tracepoints_are_readable() },
		{ "stack_copies", can->stack_copies },
		{ "mmap2", can->mmap2 },
		{ "build_ids", can->mmap_build_ids },
		{ "monotonic_clock", can->monotonic_clock },
		{ "context_switches", can->context_switches },
		{ "kallsyms", kernel_text_address(NULL) != 0 },
	};

	printf("version=%s\nkernel=%s\nmachine=%s\n", PERFRIG_VERSION, can->names.release,
	       can->names.machine);
	permissions_print();
	if (max_sample_rate)
		printf("max_sample_rate=%ld\n", max_sample_rate);
	for (size_t i = 0; i < ARRAY_SIZE(answers); i++)
		printf("%s=%s\n", answers[i].key, answers[i].works ? "yes" : "no");
	if (can->errnum)
		printf("error=%s\n", strerror(can->errnum));
}
