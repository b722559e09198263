/* Finds the JIT map of each sampled process, and sends what was added to it. */
#include "jit_maps.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "link.h"
#include "proc.h"

#define MAX_MAP_SIZE (256 << 20)

struct jit_process {
	uint32_t pid;
	uid_t owner;
	time_t start; /* on the wall clock */
	uint64_t inode, carried_size;
	bool was_sampled; /* since its map was last read to the end */
};

/* Anyone can write to /tmp, and pids are reused: a map must be the process's own. */
static struct jit_process describe(uint32_t pid)
{
	enum {
		SLACK_SECONDS = 2
	};
	struct jit_process process = { .pid = pid, .owner = geteuid(), .start = time(NULL) };
	AUTO_FREE char *path = xasprintf("/proc/%" PRIu32, pid);
	struct task_stat task;
	struct stat status;

	if (stat(path, &status) == 0)
		process.owner = status.st_uid;
	if (proc_read_task(pid, pid, &task))
		process.start -= (time_t)(clock_ns(CLOCK_BOOTTIME) / NS_PER_SECOND -
					  task.start_ticks / sysconf(_SC_CLK_TCK));
	process.start -= SLACK_SECONDS;
	return process;
}

void jit_maps_hit(struct jit_maps *maps, uint32_t pid)
{
	struct hash_entry *entry = hash_map_get(&maps->process_by_pid, pid, 0);

	if (maps->process_by_pid.entries.count > maps->processes.count) {
		entry->number = maps->processes.count;
		vector_push(&maps->processes, describe(pid));
	}
	maps->processes.items[entry->number].was_sampled = true;
}

static bool belongs_to(const struct stat *status, const struct jit_process *process)
{
	return S_ISREG(status->st_mode) &&
	       (status->st_uid == process->owner || status->st_uid == 0) &&
	       status->st_mtime >= process->start;
}

/* Returns whether it reached the end. */
static bool carry_new_lines(struct jit_process *process, struct records *records, bool is_last)
{
	AUTO_FREE char *path = xasprintf("/tmp/perf-%" PRIu32 ".map", process->pid);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	uint8_t text[NOTE_MAX_DATA_SIZE];
	struct stat status;

	if (fd < 0 || fstat(fd, &status) != 0 || !belongs_to(&status, process))
		return true;
	/* Some runtimes write the whole map anew. */
	if (status.st_ino != process->inode || (uint64_t)status.st_size < process->carried_size)
		process->carried_size = 0;
	process->inode = status.st_ino;
	while (process->carried_size < MAX_MAP_SIZE) {
		ssize_t size = pread(fd, text, sizeof(text), (off_t)process->carried_size);
		bool is_full = size == sizeof(text);

		/* The rest of the last line may be still to come. */
		while (size > 0 && text[size - 1] != '\n' && !is_last && !is_full)
			size--;
		if (size <= 0)
			return true;
		if (!link_has_room(is_last ? UINT64_MAX : 0))
			return false;
		note_contents(&records->notes,
			      &(struct contents_event){ .path = path, .contents = { text, size } });
		process->carried_size += size;
		if (is_full)
			records_start_round(records);
		if (is_full && !is_last)
			return false;
	}
	return true;
}

void jit_maps_work(struct jit_maps *maps, struct records *records, bool is_last)
{
	vector_for_each (process, &maps->processes)
		if (process->was_sampled || is_last)
			process->was_sampled = !carry_new_lines(process, records, is_last);
}

void jit_maps_release(struct jit_maps *maps)
{
	hash_map_release(&maps->process_by_pid);
	vector_release(&maps->processes);
}
