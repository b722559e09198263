/*
 * A thread that wants a mutex sleeps in futex(), whose first argument is the mutex's address. The
 * mutex says which thread has it. Only a cycle that is there at two looks counts, so that neither
 * other uses of futex() nor a mutex that changes hands can pass for one.
 */
#include "deadlocks.h"

#include <sys/syscall.h>

#include "base/hash_map.h"
#include "link.h"
#include "proc.h"

enum {
	/* As a 32-bit program has them, on x86 and ARM, whatever the agent is built for. */
	NARROW_FUTEX = 240,
	NARROW_FUTEX_TIME64 = 422,
	OPERATION_MASK = 0x7f,
	OPERATION_WAIT = 0,
	OPERATION_LOCK_PI = 6,
	OPERATION_LOCK_PI2 = 13,
	TID_MASK = 0x3fffffff,
	GLIBC_CONTENDED = 2,
};

/* The start of glibc's pthread_mutex_t. With priority inheritance, any libc has `lock`. */
struct mutex {
	uint32_t lock, count, owner;
};

static bool is_futex(long number)
{
#ifdef SYS_futex
	if (number == SYS_futex)
		return true;
#endif
	return number == NARROW_FUTEX || number == NARROW_FUTEX_TIME64;
}

/* Returns 0 for a thread that is in no endless wait for a mutex. */
static uint32_t find_holder(uint32_t pid, uint32_t tid)
{
	struct kernel_entry call;
	struct mutex mutex = { 0 };

	if (!sleeper_read_entry(pid, tid, &call) || !is_futex(call.number) || call.arguments[3])
		return 0;
	uint64_t operation = call.arguments[1] & OPERATION_MASK;

	sleeper_read_memory(pid, tid, call.arguments[0], &mutex, sizeof(mutex));
	if (operation == OPERATION_LOCK_PI || operation == OPERATION_LOCK_PI2)
		return mutex.lock & TID_MASK;
	return operation == OPERATION_WAIT && (uint32_t)call.arguments[2] == GLIBC_CONTENDED &&
			       mutex.lock == GLIBC_CONTENDED
		       ? mutex.owner
		       : 0;
}

static uint32_t holder_of(struct hash_map *holders, uint32_t tid)
{
	const struct hash_entry *entry = hash_map_find(holders, tid, 0);

	return entry ? entry->number : 0;
}

static void note_cycle(struct sleepers *sleepers, struct note_writer *notes, uint32_t pid,
		       struct hash_map *holders, uint32_t first)
{
	uint32_t tid = first;

	do {
		if (find_holder(pid, tid) != holder_of(holders, tid))
			return;
	} while ((tid = holder_of(holders, tid)) != first);
	do {
		sleepers_note(sleepers, notes, pid, tid, holder_of(holders, tid));
	} while ((tid = holder_of(holders, tid)) != first);
	link_warning("process %" PRIu32 " is deadlocked; `perfrig summary` shows where", pid);
}

void deadlocks_note(struct sleepers *sleepers, struct note_writer *notes, uint32_t pid)
{
	AUTO_FREE id_list tids = { 0 };
	AUTO_HASH_MAP holders = { 0 };
	AUTO_HASH_MAP reached_from = { 0 };

	proc_list_ids(&tids, "/proc/%" PRIu32 "/task", pid);
	vector_for_each (tid, &tids)
		hash_map_get(&holders, *tid, 0)->number = find_holder(pid, *tid);
	vector_for_each (start, &tids) {
		uint32_t tid = *start;

		if (hash_map_find(&reached_from, tid, 0))
			continue;
		for (; tid && !hash_map_find(&reached_from, tid, 0); tid = holder_of(&holders, tid))
			hash_map_get(&reached_from, tid, 0)->number = *start;
		if (tid && hash_map_get(&reached_from, tid, 0)->number == *start)
			note_cycle(sleepers, notes, pid, &holders, tid);
	}
}
