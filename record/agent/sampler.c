/* Opens the planned events for each CPU and thread, and gives them their rings. */
#include "sampler.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "proc.h"

enum {
	SAMPLE_RING_SIZE = 512 << 10,
	STACK_RING_SIZE = 4 << 20,
	TASK_RING_SIZE = 512 << 10,
	SMALLEST_RING_SIZE = 16 << 10,
	/* All the rings of samples together take at most this part of the memory. */
	MEMORY_DIVISOR = 32,
	ATTACH_ATTEMPTS = 3,
};

#define ALL_TASKS UINT32_MAX

struct error *sampler_choose_cpus(struct sampler *sampler, const char *wanted, id_list *online)
{
	AUTO_FREE id_list present = { 0 }, chosen = { 0 }, running = { 0 }, offline = { 0 };

	cpu_list_read("present", &present);
	cpu_list_read("online", &running);
	if (wanted && !cpu_list_parse(wanted, &chosen))
		return error_usage("--cpu needs a list such as 0,2-3, not '%s'", wanted);
	vector_for_each (cpu, wanted ? &chosen : &present) {
		bool is_online = id_list_contains(&running, *cpu);
		id_list *list = is_online ? online : &offline;

		if (!id_list_contains(&present, *cpu))
			return error_new("there is no CPU %" PRIu32, *cpu);
		vector_push(&sampler->cpus,
			    (struct cpu_rings){ .cpu = *cpu, .is_online = is_online });
		vector_push(list, *cpu);
	}
	AUTO_FREE char *names = cpu_list_describe(&offline);

	if (!online->count)
		return error_new("nothing can be recorded with %s offline", names);
	if (offline.count)
		link_note("%s: offline now, and recorded once online", names);
	return NULL;
}

static void remember_id(struct sampler *sampler, int fd, size_t event)
{
	uint64_t value_and_id[2];

	if (read(fd, value_and_id, sizeof(value_and_id)) == sizeof(value_and_id))
		hash_map_get(&sampler->event_by_kernel_id, value_and_id[1], 0)->number = event;
}

static struct error *explain_failure(int errnum, uint32_t tid)
{
	if (tid == ALL_TASKS)
		return abilities_explain(errnum, "the whole system", 0);
	AUTO_FREE char *what = xasprintf("process %" PRIu32, proc_process_of(tid));

	return abilities_explain(errnum, what, 2);
}

static void open_twins(struct sampler *sampler, struct cpu_rings *rings, size_t event,
		       const struct attributes *attributes, int fd, uint32_t tid)
{
	for (size_t i = 1; attributes->sample_stack_user && i < sampler->copy_sizes.count; i++)
		remember_id(sampler,
			    copy_sizes_open_twin(&sampler->copy_sizes, &rings->copiers, i,
						 *attributes, fd, tid, rings->cpu),
			    event);
}

/* A ring that cannot be had gives ENOMEM. `event` is NULL for the tracker. */
static struct error *open_event(struct sampler *sampler, struct cpu_rings *rings,
				const struct planned_event *event, uint32_t tid)
{
	struct attributes attributes = event ? event->attributes : sampler->plan->tracker;
	struct ring *ring = event ? &rings->samples : &rings->tasks;
	size_t size = event ? sampler->sample_ring_size : sampler->task_ring_size;

	attributes.enable_on_exec = sampler->target->is_command;
	attributes.watermark = true;
	/* The sooner we hear of a mapping, the likelier its file is still there to be identified.
	 */
	attributes.wakeup_watermark =
		event || sampler->target->is_system ? MIN(size, STACK_RING_SIZE) / 4 : 1;
	int fd = event_open(&attributes, (int)tid, (int)rings->cpu);

	if (fd < 0)
		return errno == ESRCH ? NULL : explain_failure(errno, tid);
	if (event && sampler->plan->events.count > 1)
		remember_id(sampler, fd, event - sampler->plan->events.items);
	if (ring_add(ring, fd, size)) {
		if (event)
			open_twins(sampler, rings, event - sampler->plan->events.items, &attributes,
				   fd, tid);
		return NULL;
	}
	if (errno != EPERM && errno != ENOMEM)
		return error_system(errno, "cannot set up the ring buffer of CPU %" PRIu32,
				    rings->cpu);
	return error_advise(
		error_system(ENOMEM, "cannot lock a ring buffer of %zu KB", size >> 10),
		"Stop other profilers, or raise `ulimit -l` or kernel.perf_event_mlock_kb.");
}

static struct error *open_cpu(struct sampler *sampler, struct cpu_rings *rings, const id_list *tids)
{
	vector_for_each (tid, tids) {
		TRY(open_event(sampler, rings, NULL, *tid));
		vector_for_each (event, &sampler->plan->events)
			if (!id_list_contains(&event->missing_cpus, rings->cpu))
				TRY(open_event(sampler, rings, event, *tid));
	}
	return NULL;
}

static void close_cpu(struct cpu_rings *rings)
{
	copiers_release(&rings->copiers);
	ring_release(&rings->tasks);
	ring_release(&rings->samples);
}

static struct error *open_all(struct sampler *sampler, const id_list *tids)
{
	vector_for_each (rings, &sampler->cpus)
		close_cpu(rings);
	if (sampler->plan->may_enlarge_copies)
		copy_sizes_plan(&sampler->copy_sizes,
				&sampler->plan->events.items[LEAD_EVENT].attributes,
				sampler->sample_ring_size,
				tids->count * sampler->cpus.count * sampler->plan->events.count);
	vector_for_each (rings, &sampler->cpus) {
		struct error *error = open_cpu(sampler, rings, tids);

		if (error && rings->is_online)
			return error;
		if (error)
			close_cpu(rings);
		error_destroy(error);
	}
	return NULL;
}

static uint64_t room_for_a_stack_copy(const struct sampler *sampler)
{
	return 2 * (uint64_t)sampler->plan->stack_copy_size;
}

/* How much may be locked depends on limits and on other users, so ask until it is granted. */
static struct error *open_with_largest_rings(struct sampler *sampler, const id_list *tids)
{
	size_t smallest = MAX(SMALLEST_RING_SIZE, sysconf(_SC_PAGESIZE));

	for (;;) {
		sampler->task_ring_size =
			MAX(MIN(TASK_RING_SIZE, sampler->sample_ring_size / 2), smallest);
		struct error *error = open_all(sampler, tids);

		if (!error || error->errnum != ENOMEM ||
		    sampler->sample_ring_size / 2 < MAX(smallest, room_for_a_stack_copy(sampler)))
			return error;
		error_destroy(error);
		sampler->sample_ring_size /= 2;
	}
}

/* On a busy device, the agent can be kept from its rings for a tenth of a second. */
static uint64_t ample_ring_size(const struct attributes *attributes)
{
	uint64_t frequency = attributes->freq ? attributes->period_or_frequency : 0;

	if (!attributes->sample_stack_user)
		return SAMPLE_RING_SIZE;
	return MAX(STACK_RING_SIZE, attributes->sample_stack_user * frequency / 8);
}

static size_t choose_ring_size(const struct sampler *sampler, uint64_t ring_pages)
{
	uint64_t page_size = sysconf(_SC_PAGESIZE), size = page_size;
	uint64_t share = sysconf(_SC_PHYS_PAGES) * page_size / MEMORY_DIVISOR / sampler->cpus.count;
	uint64_t wanted =
		ring_pages
			? ring_pages * page_size
			: MIN(ample_ring_size(&sampler->plan->events.items[LEAD_EVENT].attributes),
			      share / 2);

	while (size < MAX(wanted, room_for_a_stack_copy(sampler)) && size < (1 << 30))
		size *= 2;
	return size;
}

static void list_tasks(const struct target *target, id_list *tids)
{
	tids->count = 0;
	if (target->is_system)
		vector_push(tids, ALL_TASKS);
	else
		target_list_threads(target, tids);
}

static bool has_new_tasks(const struct target *target, const id_list *known)
{
	AUTO_FREE id_list tids = { 0 };

	list_tasks(target, &tids);
	vector_for_each (tid, &tids)
		if (!id_list_contains(known, *tid))
			return true;
	return false;
}

struct error *sampler_open(struct sampler *sampler, const struct event_plan *plan,
			   const struct target *target, uint64_t ring_pages)
{
	AUTO_FREE id_list tids = { 0 };
	struct rlimit files;

	sampler->plan = plan;
	sampler->target = target;
	sampler->sample_ring_size = choose_ring_size(sampler, ring_pages);
	size_t wanted_size = sampler->sample_ring_size;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	/* A thread that starts meanwhile may have inherited all, some or none of the events. */
	for (int attempt = 0; attempt < ATTACH_ATTEMPTS && has_new_tasks(target, &tids);
	     attempt++) {
		list_tasks(target, &tids);
		TRY(open_with_largest_rings(sampler, &tids));
	}
	if (ring_pages && sampler->sample_ring_size < wanted_size)
		link_note("the ring buffers have %zu KB, the most that this user may lock",
			  sampler->sample_ring_size >> 10);
	return NULL;
}

void sampler_start_tracking(const struct sampler *sampler)
{
	vector_for_each (rings, &sampler->cpus)
		ring_switch(&rings->tasks, EVENT_ENABLE);
}

void sampler_start_sampling(const struct sampler *sampler)
{
	vector_for_each (rings, &sampler->cpus)
		ring_switch(&rings->samples, EVENT_ENABLE);
}

static void switch_copiers(const struct sampler *sampler, size_t index, unsigned long request)
{
	vector_for_each (rings, &sampler->cpus)
		copiers_switch(&rings->copiers, index, request);
}

void sampler_fit_copies(struct sampler *sampler, uint64_t lost_samples)
{
	struct copy_sizes *sizes = &sampler->copy_sizes;

	if (!copy_sizes_choose(sizes, lost_samples))
		return;
	sizes->change_start_ns = monotonic_ns();
	switch_copiers(sampler, sizes->current, EVENT_ENABLE);
	sizes->change_middle_ns = monotonic_ns();
	switch_copiers(sampler, sizes->previous, EVENT_DISABLE);
	sizes->change_end_ns = monotonic_ns();
}

void sampler_stop(const struct sampler *sampler)
{
	switch_copiers(sampler, sampler->copy_sizes.current, EVENT_DISABLE);
	vector_for_each (rings, &sampler->cpus)
		ring_switch(&rings->samples, EVENT_DISABLE);
	vector_for_each (rings, &sampler->cpus)
		ring_switch(&rings->tasks, EVENT_DISABLE);
}

/* A thread's events outlive a CPU's sleep; the system's do not. */
static void take_in_cpu(struct sampler *sampler, struct cpu_rings *rings)
{
	AUTO_FREE id_list tids = { 0 };

	if (!sampler->target->is_system && rings->tasks.control)
		return;
	close_cpu(rings);
	list_tasks(sampler->target, &tids);
	AUTO(error) *error = open_cpu(sampler, rings, &tids);

	if (error)
		link_warning("CPU %" PRIu32 " came online, but is left out: %s", rings->cpu,
			     error->message);
	ring_switch(&rings->tasks, EVENT_ENABLE);
	ring_switch(&rings->samples, EVENT_ENABLE);
	copiers_switch(&rings->copiers, 0, EVENT_DISABLE);
	copiers_switch(&rings->copiers, sampler->copy_sizes.current, EVENT_ENABLE);
}

void sampler_follow_cpus(struct sampler *sampler)
{
	AUTO_FREE id_list online = { 0 };

	cpu_list_read("online", &online);
	vector_for_each (rings, &sampler->cpus) {
		bool is_online = id_list_contains(&online, rings->cpu);

		if (is_online && !rings->is_online)
			take_in_cpu(sampler, rings);
		rings->is_online = is_online;
	}
}

static struct pollfd poll_entry(const struct ring *ring)
{
	bool is_alive = ring->control && ring->polled < ring->fds.count;

	return (struct pollfd){ is_alive ? ring->fds.items[ring->polled] : -1, POLLIN, 0 };
}

void sampler_add_to_poll(const struct sampler *sampler, poll_list *polled)
{
	vector_for_each (rings, &sampler->cpus) {
		vector_push(polled, poll_entry(&rings->tasks));
		vector_push(polled, poll_entry(&rings->samples));
	}
}

void sampler_after_poll(struct sampler *sampler, const poll_list *polled)
{
	const struct pollfd *entry = polled->items;

	vector_for_each (rings, &sampler->cpus) {
		rings->tasks.polled += (entry++->revents & (POLLHUP | POLLERR)) != 0;
		rings->samples.polled += (entry++->revents & (POLLHUP | POLLERR)) != 0;
	}
}

void sampler_release(struct sampler *sampler)
{
	vector_for_each (rings, &sampler->cpus)
		close_cpu(rings);
	vector_release(&sampler->cpus);
	copy_sizes_release(&sampler->copy_sizes);
	hash_map_release(&sampler->event_by_kernel_id);
}
