/* Reads threads and mappings from /proc, and writes them as the kernel's records. */
#include "running_tasks.h"

#include <errno.h>
#include <unistd.h>

#include "app_name.h"
#include "link.h"
#include "proc.h"

static bool put_thread(struct records *records, uint32_t pid, uint32_t tid)
{
	struct field_writer out = fields_native(&records->timed);
	struct origin origin = { .pid = pid, .tid = tid };
	struct task_stat task;

	if (!proc_read_task(pid, tid, &task))
		return false;
	/* The flag says that the task does not inherit its parent's mappings: its own follow. */
	size_t start = put_record_start(out, RECORD_FORK, MISC_FORK_EXEC);
	uint32_t parent = pid == tid ? task.parent_pid : pid;

	put_u32(out, pid);
	put_u32(out, parent);
	put_u32(out, tid);
	put_u32(out, parent);
	put_u64(out, 0);
	records_end(records, start, &origin);
	app_name_put_comm(records, &origin, task.name);
	return true;
}

enum maps_result {
	MAPS_READ,
	MAPS_EMPTY,
	MAPS_REFUSED,
};

static enum maps_result put_mappings(struct mmap_writer *mmaps, uint32_t pid, uint32_t tid)
{
	AUTO_FREE char *path = xasprintf("/proc/%" PRIu32 "/task/%" PRIu32 "/maps", pid, tid);
	AUTO_LINE_READER maps = { 0 };
	enum maps_result result = MAPS_EMPTY;

	if (!line_reader_open(&maps, path) && errno == EACCES)
		return MAPS_REFUSED;
	for (char *line; (line = line_reader_next(&maps)); result = MAPS_READ) {
		struct mmap_record map = { .origin = { .pid = pid, .tid = pid },
					   .mode = MISC_USER };

		if (mmap_record_parse(line, &map))
			mmap_writer_add(mmaps, &map);
	}
	return result;
}

static enum maps_result describe_process(struct mmap_writer *mmaps, uint32_t pid)
{
	enum {
		BATCH_SIZE = 32 << 10
	};
	struct records *records = mmaps->records;
	AUTO_FREE id_list tids = { 0 };

	if (!put_thread(records, pid, pid))
		return MAPS_EMPTY;
	proc_list_ids(&tids, "/proc/%" PRIu32 "/task", pid);
	vector_for_each (tid, &tids)
		if (*tid != pid)
			put_thread(records, pid, *tid);
	enum maps_result result = put_mappings(mmaps, pid, pid);

	/* A first thread that has ended shows no mappings, though the others still run. */
	if (result == MAPS_EMPTY && tids.count > 1)
		result = put_mappings(mmaps, pid, *vector_last(&tids));
	if (records->timed.size >= BATCH_SIZE) {
		records_start_round(records);
		link_has_room(UINT64_MAX);
	}
	return result;
}

void running_tasks_describe(const struct target *target, struct mmap_writer *mmaps)
{
	AUTO_FREE id_list pids = { 0 };
	size_t refused = 0;

	if (target->is_system)
		proc_list_ids(&pids, "/proc");
	vector_for_each (pid, &target->processes)
		vector_push(&pids, *pid);
	vector_for_each (tid, &target->threads) {
		uint32_t pid = proc_process_of(*tid);

		if (!id_list_contains(&pids, pid))
			vector_push(&pids, pid);
	}
	vector_for_each (pid, &pids)
		refused += describe_process(mmaps, *pid) == MAPS_REFUSED;
	if (refused)
		link_note(
			"this user may not read the mappings of %zu of the processes, so their code has no names.\n%s",
			refused,
			geteuid() == 0 ? "Give the agent the CAP_SYS_PTRACE capability."
				       : PRIVILEGE_ADVICE);
}
