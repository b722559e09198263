/* Prunes task records by walking back in time from the tasks that are still alive. */
#include "task_history.h"

/* Rings are drained in turn, so records this close to the newest may have older ones to come. */
#define UNSETTLED_NS (2 * NS_PER_SECOND)
#define LEAST_WORTH_PRUNING (64 << 10)
#define KERNEL_PID UINT32_MAX

struct change {
	struct record record;
	uint64_t time_ns, address, size;
	uint32_t pid, tid, parent_pid, parent_tid;
	bool is_kept;
};

typedef VECTOR(struct change) change_list;

/* What later samples may ask about, at one point of a walk back in time. */
struct needs {
	struct hash_map names;	/* by tid: 0 or 1 */
	struct hash_map spaces; /* by pid: 0, or a number for the space as someone saw it */
	struct hash_map mapped; /* by that number and an address: the size that is mapped later */
	uint64_t space_count;
};

static bool is_mapping(const struct record *record)
{
	return record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2;
}

static bool is_exec(const struct record *record)
{
	return record->type == PERF_RECORD_COMM && (record->misc & PERF_RECORD_MISC_COMM_EXEC);
}

void task_history_add(struct task_history *history, const struct record *record)
{
	if (is_mapping(record) || record->type == PERF_RECORD_COMM ||
	    record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT)
		buffer_append(&history->records, record->at, record->size);
}

bool task_history_has_doubled(const struct task_history *history)
{
	return history->records.size > 2 * history->pruned_size + LEAST_WORTH_PRUNING;
}

static struct change read_change(const struct task_history *history, const struct record *record)
{
	uint64_t from_time_on = PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
				PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
	size_t tail_size =
		sizeof(uint64_t) * __builtin_popcountll(history->sample_type & from_time_on);
	struct cursor body = record_body(record, history->big_endian), tail = body;
	struct change change = { .record = *record, .pid = cursor_u32(&body) };

	if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT) {
		change.parent_pid = cursor_u32(&body);
		change.tid = cursor_u32(&body);
		change.parent_tid = cursor_u32(&body);
	} else {
		change.tid = cursor_u32(&body);
		change.address = cursor_u64(&body);
		change.size = cursor_u64(&body);
	}
	cursor_skip(&tail, tail.left - tail_size);
	change.time_ns = cursor_u64(&tail);
	return change;
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
					: COMPARE(a->record.at, b->record.at);
}

static uint64_t *value_of(struct hash_map *map, uint64_t key)
{
	return &hash_map_get(map, key, 0)->number;
}

static bool take_need(struct hash_map *map, uint64_t key)
{
	uint64_t *need = value_of(map, key);
	bool was_needed = *need;

	*need = 0;
	return was_needed;
}

/* An exec ends the other threads of its process, and one of them without an exit record. */
static void need_the_living(struct needs *needs, const struct change *changes, size_t count)
{
	AUTO_HASH_MAP seen_tids = { 0 };
	AUTO_HASH_MAP replaced_pids = { 0 };

	for (size_t i = count; i-- > 0;) {
		const struct change *change = &changes[i];

		if (!(*value_of(&seen_tids, change->tid))++ &&
		    change->record.type != PERF_RECORD_EXIT &&
		    !hash_map_find(&replaced_pids, change->pid, 0)) {
			*value_of(&needs->names, change->tid) = 1;
			*value_of(&needs->spaces, change->pid) = ++needs->space_count;
		}
		if (is_exec(&change->record))
			*value_of(&replaced_pids, change->pid) = 1;
	}
}

static bool needs_mapping(struct needs *needs, const struct change *change)
{
	uint64_t space = *value_of(&needs->spaces, change->pid);

	if (change->pid == KERNEL_PID || !space)
		return change->pid == KERNEL_PID;
	struct hash_entry *later = hash_map_get(&needs->mapped, space, change->address);
	bool shows = change->size > later->number;

	later->number = MAX(later->number, change->size);
	return shows;
}

/* What a child did not replace, it needs from its parent, even from one that has since died. */
static bool needs_fork(struct needs *needs, const struct change *change)
{
	bool gives_name = take_need(&needs->names, change->tid);
	bool gives_space =
		change->pid != change->parent_pid && take_need(&needs->spaces, change->pid);

	if (gives_name)
		*value_of(&needs->names, change->parent_tid) = 1;
	if (gives_space && !(change->record.misc & PERF_RECORD_MISC_FORK_EXEC))
		*value_of(&needs->spaces, change->parent_pid) = ++needs->space_count;
	return gives_name || gives_space;
}

static bool needs_change(struct needs *needs, const struct change *change)
{
	if (is_mapping(&change->record))
		return needs_mapping(needs, change);
	if (change->record.type == PERF_RECORD_FORK)
		return needs_fork(needs, change);
	if (change->record.type == PERF_RECORD_EXIT)
		return false;
	bool empties_space = is_exec(&change->record) && take_need(&needs->spaces, change->pid);

	return take_need(&needs->names, change->tid) || empties_space;
}

static void choose_changes(struct change *changes, size_t count)
{
	AUTO_HASH_MAP mentioned_tids = { 0 };
	struct needs needs = { 0 };

	need_the_living(&needs, changes, count);
	for (size_t i = count; i-- > 0;)
		changes[i].is_kept = needs_change(&needs, &changes[i]);
	/* Without its exit, a dead task would count as alive the next time. */
	for (size_t i = 0; i < count; i++) {
		if (changes[i].record.type == PERF_RECORD_EXIT)
			changes[i].is_kept = take_need(&mentioned_tids, changes[i].tid);
		else if (changes[i].is_kept)
			*value_of(&mentioned_tids, changes[i].tid) = 1;
	}
	hash_map_release(&needs.names);
	hash_map_release(&needs.spaces);
	hash_map_release(&needs.mapped);
}

void task_history_prune(struct task_history *history, struct hash_map *pids)
{
	AUTO_BUFFER old = history->records;
	AUTO_FREE change_list changes = { 0 };
	struct cursor records = cursor_over(buffer_bytes(&old), history->big_endian);
	size_t settled = 0;

	for (struct record record; record_take(&records, history->big_endian, &record);)
		vector_push(&changes, read_change(history, &record));
	vector_sort(&changes, compare_changes);
	while (settled < changes.count &&
	       vector_last(&changes)->time_ns - changes.items[settled].time_ns > UNSETTLED_NS)
		settled++;
	choose_changes(changes.items, settled);
	history->records = (struct buffer){ 0 };
	for (size_t i = 0; i < changes.count; i++) {
		const struct change *change = &changes.items[i];

		if (i < settled && !change->is_kept)
			continue;
		buffer_append(&history->records, change->record.at, change->record.size);
		*value_of(pids, change->pid) = 1;
	}
	history->pruned_size = history->records.size;
}
