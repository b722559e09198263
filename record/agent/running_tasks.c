/* Reads threads and mappings from /proc, and writes them as the kernel's records. */
#include "running_tasks.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "app_name.h"
#include "link.h"
#include "permissions.h"
#include "proc.h"

void running_tasks_put_names(struct records *records, uint32_t pid, uint64_t time_ns)
{
	AUTO_FREE id_list tids = { 0 };
	struct task_stat task;

	proc_list_ids(&tids, "/proc/%" PRIu32 "/task", pid);
	vector_for_each (tid, &tids)
		if (proc_read_task(pid, *tid, &task))
			app_name_put_comm(
				records,
				&(struct origin){ .pid = pid, .tid = *tid, .time_ns = time_ns },
				task.name);
}

static bool put_thread(struct records *records, uint32_t pid, uint32_t tid)
{
	struct origin origin = { .pid = pid, .tid = tid };
	struct task_stat task;

	if (!proc_read_task(pid, tid, &task))
		return false;
	records_add_old_thread(records, &origin, pid == tid ? task.parent_pid : pid);
	app_name_put_comm(records, &origin, task.name);
	return true;
}

static enum maps_result read_maps_of_thread(struct process_maps *maps, uint32_t pid, uint32_t tid)
{
	AUTO_FREE char *path = xasprintf("/proc/%" PRIu32 "/task/%" PRIu32 "/maps", pid, tid);
	AUTO_LINE_READER lines = { 0 };
	enum maps_result result = MAPS_EMPTY;

	if (!line_reader_open(&lines, path) && errno == EACCES)
		return MAPS_REFUSED;
	for (char *line; (line = line_reader_next(&lines)); result = MAPS_READ) {
		struct mmap_record map = { .origin = { .pid = pid, .tid = pid },
					   .mode = MISC_USER };

		if (!mmap_record_parse(line, &map) ||
		    !((map.protection & PROT_EXEC) ||
		      (map.protection == PROT_READ && map.file.inode)))
			continue;
		map.path = arena_strdup(&maps->paths, map.path);
		vector_push(&maps->records, map);
	}
	return result;
}

enum maps_result process_maps_read(struct process_maps *maps, uint32_t pid)
{
	enum maps_result result = read_maps_of_thread(maps, pid, pid);
	AUTO_FREE id_list tids = { 0 };

	/* A first thread that has ended shows no mappings, though the others still run. */
	if (result == MAPS_EMPTY)
		proc_list_ids(&tids, "/proc/%" PRIu32 "/task", pid);
	return tids.count > 1 ? read_maps_of_thread(maps, pid, *vector_last(&tids)) : result;
}

void process_maps_release(struct process_maps *maps)
{
	vector_release(&maps->records);
	arena_release(&maps->paths);
}

static enum maps_result describe_process(struct mmap_writer *mmaps, struct doubts *doubts,
					 uint32_t pid)
{
	enum {
		BATCH_SIZE = 32 << 10
	};
	struct records *records = mmaps->records;
	CLEANUP(process_maps_release) struct process_maps maps = { 0 };
	AUTO_FREE id_list tids = { 0 };
	struct task_stat whole;

	if (!proc_read_task(pid, 0, &whole) || !put_thread(records, pid, pid))
		return MAPS_EMPTY;
	*doubts_process(doubts, pid) = (struct known_process){
		.pid = pid, .is_described = true, .has_activity = true, .activity = whole.memory
	};
	proc_list_ids(&tids, "/proc/%" PRIu32 "/task", pid);
	vector_for_each (tid, &tids)
		if (*tid != pid)
			put_thread(records, pid, *tid);
	enum maps_result result = process_maps_read(&maps, pid);

	vector_for_each (map, &maps.records) {
		doubts_see_mapping(doubts, map);
		mmap_writer_add(mmaps, map);
	}
	if (records->timed.size >= BATCH_SIZE) {
		records_start_round(records);
		link_has_room(UINT64_MAX);
	}
	return result;
}

void running_tasks_describe(const struct target *target, struct mmap_writer *mmaps,
			    struct doubts *doubts)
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
		refused += describe_process(mmaps, doubts, *pid) == MAPS_REFUSED;
	if (!refused)
		return;
	AUTO_FREE char *remedy = permissions_root_remedy();

	link_note(
		"this user may not read the mappings of %zu of the processes, so their code has no names.\n%s",
		refused, geteuid() == 0 ? "Give the agent the CAP_SYS_PTRACE capability." : remedy);
}
