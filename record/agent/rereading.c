/*
 * Processes go on changing while they are read. So all that is read is dated to one moment before
 * the reading, from which the kernel's records are complete again. A mapping that one of those
 * records touches is left to that record. Any other was already there at that moment.
 */
#include "rereading.h"

#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

#include "running_tasks.h"

enum {
	BATCH_SIZE = 32 << 10
};

static bool has_changed_since(const struct tracking *tracking, const struct mmap_record *map)
{
	vector_for_each (change, &tracking->changes)
		if (change->pid == map->origin.pid && change->time_ns > map->origin.time_ns &&
		    change->runtime_addr < map->runtime_addr + map->size &&
		    map->runtime_addr < change->runtime_addr + change->size)
			return true;
	return false;
}

static const struct mmap_record *find_program(const struct process_maps *maps, uint32_t pid)
{
	AUTO_FREE char *link = xasprintf("/proc/%" PRIu32 "/exe", pid);
	char path[PATH_MAX] = "";

	if (readlink(link, path, sizeof(path) - 1) > 0)
		vector_for_each (map, &maps->records)
			if ((map->protection & PROT_EXEC) && strcmp(map->path, path) == 0)
				return map;
	return NULL;
}

static void prove_program(struct known_process *process, const struct process_maps *maps,
			  uint64_t time_ns)
{
	const struct mmap_record *map = find_program(maps, process->pid);
	struct program_code *known = &process->program;

	if (!map)
		return;
	struct program_code found = program_code_of(map);

	if (found.runtime_addr == known->runtime_addr && found.size == known->size &&
	    found.path_hash == known->path_hash)
		known->proven_until_ns = time_ns;
	else
		*known = found;
}

static void reread(struct tracking *tracking, uint32_t pid, uint64_t time_ns, uint64_t overflows)
{
	struct doubts *doubts = &tracking->doubts;
	struct known_process *process = doubts_process(doubts, pid);
	CLEANUP(process_maps_release) struct process_maps maps = { 0 };
	struct task_stat whole = { 0 };
	bool is_there = proc_read_task(pid, 0, &whole);

	if (is_there && process->has_activity &&
	    memcmp(&whole.memory, &process->activity, sizeof(whole.memory)) == 0) {
		process->still_until_ns = time_ns;
		return;
	}
	if (!is_there && process->is_gone)
		return;
	bool is_read = is_there && process_maps_read(&maps, pid) == MAPS_READ;

	tracking_catch_up(tracking);
	process = doubts_process(doubts, pid);
	bool is_newborn = process->born_ns >= time_ns;

	/* A newborn has its parent's mappings, as far as those are known again. */
	if (!is_newborn)
		doubts_cover_process(doubts, pid, time_ns, !is_read);
	vector_for_each (map, &maps.records)
		map->origin.time_ns = is_newborn ? process->born_ns + 1 : time_ns;
	prove_program(process, &maps, time_ns);
	vector_for_each (map, &maps.records)
		if (!has_changed_since(tracking, map))
			mmap_writer_add(&tracking->mmaps, map);
	if (!is_newborn && process->named_ns < time_ns)
		running_tasks_put_names(doubts->records, pid, time_ns);
	process->is_described = is_there;
	process->is_gone = !is_there;
	process->read_ns = time_ns;
	process->activity = whole.memory;
	process->has_activity =
		is_there && tracking->overflows == overflows && process->mapped_ns < time_ns;
}

void rereading_run(struct tracking *tracking, uint64_t deadline_ns)
{
	struct doubts *doubts = &tracking->doubts;
	AUTO_FREE id_list pids = { 0 };

	if (!doubts_gap_is_open(doubts) && !doubts->has_strangers)
		return;
	uint64_t overflows = tracking->overflows;

	tracking->keeps_changes = true;
	uint64_t time_ns = tracking_now_ns(tracking);

	if (tracking->sampler->target->is_system)
		proc_list_ids(&pids, "/proc");
	vector_for_each (pid, &pids)
		doubts_process(doubts, *pid);
	/* The list grows meanwhile. Those that are born after this loop inherit what it has read.
	 */
	for (size_t i = 0; time_ns && i < doubts->processes.count; i++) {
		reread(tracking, doubts->processes.items[i].pid, time_ns, overflows);
		if (doubts->records->timed.size >= BATCH_SIZE) {
			records_send(doubts->records);
			link_has_room(deadline_ns);
		}
	}
	tracking->keeps_changes = false;
	tracking->changes.count = 0;
	if (!time_ns || tracking->overflows != overflows)
		return;
	doubts->has_strangers = false;
	if (doubts_gap_is_open(doubts))
		doubts->gap.until_ns = time_ns;
}
