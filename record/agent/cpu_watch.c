/* Reads the CPU times of the machine and of each task from /proc. */
#include "cpu_watch.h"

#include <unistd.h>

#include "base/clock.h"
#include "command.h"
#include "memory_budget.h"
#include "perfdata/wire/task_times.h"
#include "proc.h"

#define LOOK_INTERVAL_NS (500 * NS_PER_MS)
#define FRAME_SIZE (64 << 10)

struct look {
	struct task_times_heading heading;
	struct buffer tasks;
};

static void send_tasks(struct look *look)
{
	AUTO_BUFFER payload = { 0 };

	task_times_put_heading(fields_little_endian(&payload), &look->heading);
	buffer_append(&payload, look->tasks.data, look->tasks.size);
	link_send(FRAME_TASK_TIMES, buffer_bytes(&payload));
	buffer_release(&look->tasks);
}

static void add_task(struct look *look, uint32_t pid, uint32_t tid)
{
	struct task_stat task;

	if (!proc_read_task(pid, tid, &task))
		return;
	task_times_put(fields_little_endian(&look->tasks),
		       &(struct task_times){ pid, task.parent_pid, tid, task.start_ticks, task.own,
					     task.children, task.name });
	if (look->tasks.size >= FRAME_SIZE)
		send_tasks(look);
}

static struct error *look_at_proc(const struct request *request, uint64_t elapsed_ns)
{
	struct look look = { .heading = { elapsed_ns, sysconf(_SC_CLK_TCK), false } };
	AUTO_FREE id_list pids = { 0 }, tids = { 0 };

	proc_list_ids(&pids, "/proc");
	if (!pids.count)
		return error_advise(error_new("/proc lists no process"),
				    "On the device: mount -t proc proc /proc");
	vector_for_each (pid, &pids) {
		add_task(&look, *pid, 0);
		tids.count = 0;
		if (request->per_thread)
			proc_list_ids(&tids, "/proc/%" PRIu32 "/task", *pid);
		vector_for_each (tid, &tids)
			add_task(&look, *pid, *tid);
	}
	look.heading.ends_look = true;
	send_tasks(&look);
	return NULL;
}

static bool is_over(const struct command *command, uint64_t end_ns)
{
	return link_should_stop() || command->has_ended || monotonic_ns() >= end_ns;
}

static void wait_until(struct command *command, uint64_t end_ns)
{
	AUTO_FREE poll_list polled = { 0 };

	for (uint64_t now_ns = monotonic_ns(); !is_over(command, end_ns); now_ns = monotonic_ns()) {
		polled.count = 0;
		command_add_to_poll(command, &polled);
		link_poll(&polled, (int)howmany(end_ns - now_ns, NS_PER_MS));
		command_service(command);
	}
}

struct error *cpu_watch(const struct request *request)
{
	CLEANUP(command_finish) struct command command = { 0 };

	if (request->command)
		TRY(command_prepare(&command, request));
	memory_offer_agent_first();
	uint64_t start_ns = monotonic_ns();
	uint64_t duration_ns = request_duration_ns(request);
	uint64_t end_ns = duration_ns ? start_ns + duration_ns : UINT64_MAX;

	TRY(look_at_proc(request, 0));
	if (request->command)
		TRY(command_run(&command));
	do {
		wait_until(&command, MIN(monotonic_ns() + LOOK_INTERVAL_NS, end_ns));
		link_has_room(UINT64_MAX);
		TRY(look_at_proc(request, monotonic_ns() - start_ns));
	} while (!is_over(&command, end_ns));
	return NULL;
}
