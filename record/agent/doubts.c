/* Remembers a little about each process, and judges each sample that falls in a gap. */
#include "doubts.h"

#include <sys/mman.h>

#define END_OF_USER_SPACE (UINT64_C(1) << 62)

enum {
	LEAST_WORTH_PRUNING = 1024
};

struct known_process *doubts_process(struct doubts *doubts, uint32_t pid)
{
	uint32_t number = hash_map_number(&doubts->process_by_pid, pid, 0);

	if (number == doubts->processes.count)
		vector_push(&doubts->processes, (struct known_process){ .pid = pid });
	return &doubts->processes.items[number];
}

void doubts_see_fork(struct doubts *doubts, uint32_t pid, uint32_t parent_pid, uint64_t time_ns)
{
	if (pid == parent_pid)
		return;
	struct program_code inherited = doubts_process(doubts, parent_pid)->program;
	struct known_process *child = doubts_process(doubts, pid);

	/* The rings are read in turn, so the child's own later records may have come first. */
	if (child->named_ns < time_ns && child->mapped_ns < time_ns) {
		*child = (struct known_process){ .pid = pid, .program = inherited };
		child->program.proven_until_ns = 0;
	}
	child->born_ns = time_ns;
	child->is_described = true;
}

void doubts_see_name(struct doubts *doubts, uint32_t pid, bool is_exec, uint64_t time_ns)
{
	struct known_process *process = doubts_process(doubts, pid);

	process->named_ns = MAX(process->named_ns, time_ns);
	process->is_described |= is_exec;
	process->is_gone = false;
	if (is_exec && time_ns >= process->program.mapped_ns)
		process->program = (struct program_code){ 0 };
}

struct program_code program_code_of(const struct mmap_record *map)
{
	return (struct program_code){ .runtime_addr = map->runtime_addr,
				      .size = map->size,
				      .path_hash = hash_bytes(map->path, strlen(map->path)),
				      .mapped_ns = map->origin.time_ns };
}

/* The kernel maps the program first. A wrong guess is not believed when the process is read. */
void doubts_see_mapping(struct doubts *doubts, const struct mmap_record *map)
{
	struct known_process *process = doubts_process(doubts, map->origin.pid);

	process->mapped_ns = MAX(process->mapped_ns, map->origin.time_ns);
	process->is_gone = false;
	if (!process->program.size && (map->protection & PROT_EXEC) && map->path[0] == '/')
		process->program = program_code_of(map);
}

void doubts_open_gap(struct doubts *doubts, uint64_t since_ns)
{
	if (doubts_gap_is_open(doubts)) {
		doubts->gap.since_ns = MIN(doubts->gap.since_ns, since_ns);
		return;
	}
	/* The last samples of a gap are read one round after it is closed. */
	doubts->earlier_gap = doubts->gap;
	doubts->gap = (struct gap){ since_ns, UINT64_MAX };
}

static void cover(struct doubts *doubts, struct origin origin, uint64_t start, uint64_t end,
		  uint32_t protection)
{
	struct mmap_record map = { .origin = origin,
				   .mode = MISC_USER,
				   .runtime_addr = start,
				   .size = end - start,
				   .file_offset = start,
				   .path = MMAP_PATH_IN_DOUBT,
				   .protection = protection,
				   .flags = MAP_PRIVATE };

	if (start < end)
		mmap_record_put(doubts->records, &map);
}

void doubts_cover_process(struct doubts *doubts, uint32_t pid, uint64_t time_ns, bool is_code)
{
	cover(doubts, (struct origin){ .pid = pid, .tid = pid, .time_ns = time_ns }, 0,
	      END_OF_USER_SPACE, PROT_READ | (is_code ? PROT_EXEC : 0));
}

static const struct gap *gap_at(const struct doubts *doubts, uint64_t time_ns)
{
	const struct gap *gaps[] = { &doubts->earlier_gap, &doubts->gap };

	for (size_t i = 0; i < ARRAY_SIZE(gaps); i++)
		if (gaps[i]->since_ns <= time_ns && time_ns < gaps[i]->until_ns)
			return gaps[i];
	return NULL;
}

void doubts_cover_sample(struct doubts *doubts, const struct origin *sample)
{
	uint64_t time_ns = sample->time_ns;

	if (likely(!doubts->gap.until_ns) || !sample->pid || sample->pid == EVENT_NO_ID)
		return;
	struct known_process *process = doubts_process(doubts, sample->pid);
	const struct gap *gap = gap_at(doubts, time_ns);
	bool is_since_reading = time_ns >= process->read_ns;
	bool is_stranger = !process->is_described && is_since_reading;
	const struct program_code *program = &process->program;

	if (!is_stranger && (!gap || (is_since_reading && time_ns < process->still_until_ns)))
		return;
	/* What is covered now has to be read again, whether it changes or not. */
	process->has_activity &= !is_since_reading;
	process->is_gone &= !is_stranger;
	doubts->has_strangers |= is_stranger;
	if (gap && program->mapped_ns <= gap->since_ns && time_ns < program->proven_until_ns) {
		cover(doubts, *sample, 0, program->runtime_addr, PROT_READ | PROT_EXEC);
		cover(doubts, *sample, program->runtime_addr + program->size, END_OF_USER_SPACE,
		      PROT_READ | PROT_EXEC);
	} else {
		cover(doubts, *sample, 0, END_OF_USER_SPACE, PROT_READ | PROT_EXEC);
	}
}

/* A process's last samples may still wait in a ring, so it goes only at the second pruning. */
void doubts_prune(struct doubts *doubts)
{
	size_t kept = 0;

	if (doubts->processes.count < doubts->count_after_pruning * 3 / 2 + LEAST_WORTH_PRUNING ||
	    doubts_gap_is_open(doubts))
		return;
	hash_map_release(&doubts->process_by_pid);
	doubts->process_by_pid = (struct hash_map){ 0 };
	vector_for_each (process, &doubts->processes) {
		bool was_gone = process->is_gone;

		process->is_gone = proc_is_gone(process->pid);
		if (was_gone && process->is_gone)
			continue;
		hash_map_number(&doubts->process_by_pid, process->pid, 0);
		doubts->processes.items[kept++] = *process;
	}
	doubts->count_after_pruning = doubts->processes.count = kept;
}

void doubts_release(struct doubts *doubts)
{
	hash_map_release(&doubts->process_by_pid);
	vector_release(&doubts->processes);
}
