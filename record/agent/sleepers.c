/* Reads a sleeping thread's two stacks from /proc/PID/task/TID: stack, wchan, syscall and mem. */
#include "sleepers.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "link.h"
#include "permissions.h"
#include "proc.h"

#define THREAD "/proc/%" PRIu32 "/task/%" PRIu32

enum {
	MAX_STACK_SIZE = 48 << 10
};

typedef VECTOR(struct recorded_symbol) frame_list;

bool sleeper_read_entry(uint32_t pid, uint32_t tid, struct kernel_entry *entry)
{
	AUTO_BUFFER text = { 0 };
	char *rest;

	if (!proc_read(&text, THREAD "/syscall", pid, tid))
		return false;
	*entry = (struct kernel_entry){ .number = strtol(buffer_string(&text), &rest, 10) };
	for (size_t i = 0; entry->number >= 0 && i < SYSCALL_ARGUMENT_COUNT; i++)
		entry->arguments[i] = strtoull(rest, &rest, 16);
	entry->stack_pointer = strtoull(rest, &rest, 16);
	entry->runtime_addr = strtoull(rest, &rest, 16);
	errno = 0;
	return entry->runtime_addr != 0;
}

size_t sleeper_read_memory(uint32_t pid, uint32_t tid, uint64_t runtime_addr, void *bytes,
			   size_t size)
{
	AUTO_FREE char *path = xasprintf(THREAD "/mem", pid, tid);
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return 0;
	ssize_t count = pread(fd, bytes, size, (off_t)runtime_addr);

	close(fd);
	return MAX(count, 0);
}

/* A line is "[<0>] futex_wait+0x60/0x90", and then perhaps a module. The names lie in `text`. */
static void read_kernel_frames(uint32_t pid, uint32_t tid, struct buffer *text, frame_list *frames)
{
	proc_read(text, THREAD "/stack", pid, tid);
	for (char *rest = text->size ? text->data : NULL, *line; (line = strsep(&rest, "\n"));) {
		strsep(&line, " ");
		struct recorded_symbol frame = { .name = strsep(&line, "+") };

		if (!line)
			continue;
		frame.address = strtoull(line, &line, 16);
		frame.size = strtoull(line + (*line == '/'), NULL, 16);
		vector_push(frames, frame);
	}
	/* Only root may read the stack, and only some kernels have it. This is its last function.
	 */
	if (!frames->count && proc_read(text, THREAD "/wchan", pid, tid) && text->size &&
	    text->data[0] != '0')
		vector_push(frames, (struct recorded_symbol){ .name = buffer_string(text) });
}

/* A kernel thread that waits for work says nothing, and there are hundreds. */
static bool is_worth_noting(const struct task_stat *task)
{
	return task->state == 'D' || (!task->is_kernel_thread && strchr("STt", task->state));
}

void sleepers_note(struct sleepers *sleepers, struct note_writer *notes, uint32_t pid, uint32_t tid,
		   uint32_t holder_tid)
{
	AUTO_BUFFER text = { 0 };
	AUTO_FREE frame_list frames = { 0 };
	AUTO_FREE uint8_t *stack = NULL;
	struct blocked_event blocked = { .holder_tid = holder_tid };
	struct kernel_entry entry;
	struct task_stat task;

	if (!proc_read_task(pid, tid, &task) || !is_worth_noting(&task))
		return;
	read_kernel_frames(pid, tid, &text, &frames);
	blocked.kernel_frames = frames.items;
	blocked.kernel_frame_count = frames.count;
	if (sleeper_read_entry(pid, tid, &entry)) {
		blocked.stack_pointer = entry.stack_pointer;
		blocked.runtime_addr = entry.runtime_addr;
	} else {
		sleepers->refused += errno == EACCES || errno == EPERM;
	}
	if (blocked.stack_pointer && sleepers->copies_stacks) {
		size_t size = MIN(stack_tops_find_depth(&sleepers->tops, pid, entry.stack_pointer)
					  ?: MAX_STACK_SIZE,
				  MAX_STACK_SIZE);

		stack = xmalloc(size);
		blocked.stack =
			(struct bytes){ stack, sleeper_read_memory(pid, tid, entry.stack_pointer,
								   stack, size) };
	}
	/* The time comes last: if the thread ran while it was read, the switches before it show so.
	 */
	note_event(notes, &(struct event){ .kind = EVENT_BLOCKED,
					   .pid = pid,
					   .tid = tid,
					   .cpu = task.last_cpu,
					   .time_ns = monotonic_ns(),
					   .blocked = blocked });
	sleepers->noted++;
}

void sleepers_plan(struct sleepers *sleepers, const struct target *target)
{
	if (target->is_system)
		proc_list_ids(&sleepers->processes, "/proc");
	vector_for_each (pid, &target->processes)
		vector_push(&sleepers->processes, *pid);
	vector_for_each (tid, &target->threads)
		vector_push(&sleepers->threads, *tid);
}

static void tell_of_refusals(struct sleepers *sleepers)
{
	AUTO_FREE char *remedy = permissions_root_remedy();

	link_note(
		"%" PRIu64
		" of the threads were asleep already, and this user may not read where in their programs.\n%s",
		sleepers->refused,
		geteuid() == 0 ? "Give the agent the CAP_SYS_PTRACE capability." : remedy);
	sleepers->has_told = true;
}

bool sleepers_work(struct sleepers *sleepers, struct note_writer *notes, uint64_t deadline_ns)
{
	id_list *threads = &sleepers->threads, *processes = &sleepers->processes;

	while (threads->count || processes->count) {
		if (monotonic_ns() >= deadline_ns)
			return true;
		if (threads->count) {
			uint32_t tid = threads->items[--threads->count];

			sleepers_note(sleepers, notes, sleepers->pid ?: proc_process_of(tid), tid,
				      0);
		} else {
			sleepers->pid = processes->items[--processes->count];
			proc_list_ids(threads, "/proc/%" PRIu32 "/task", sleepers->pid);
		}
	}
	if (sleepers->refused && !sleepers->has_told)
		tell_of_refusals(sleepers);
	return false;
}

void sleepers_release(struct sleepers *sleepers)
{
	vector_release(&sleepers->processes);
	vector_release(&sleepers->threads);
	stack_tops_release(&sleepers->tops);
}
