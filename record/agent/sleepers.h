/*
 * A thread that was asleep when the recording began never leaves a CPU in it, so the kernel takes
 * no sample of its wait. This notes what /proc shows of such threads, without waking them.
 */
#pragma once

#include "perfdata/wire/notes_writer.h"
#include "stack_tops.h"
#include "target.h"

/* Set the first member, and leave the rest zero. */
struct sleepers {
	bool copies_stacks;

	id_list processes, threads; /* still to be looked at */
	uint32_t pid;		    /* of those threads; 0 if they are of any process */
	struct stack_tops tops;
	uint64_t noted, refused;
	bool has_told; /* of the refusals */
};

void sleepers_plan(struct sleepers *sleepers, const struct target *target);
/* Works until the deadline. Returns whether work is left. */
bool sleepers_work(struct sleepers *sleepers, struct note_writer *notes, uint64_t deadline_ns);
/* Notes one thread, if it is asleep. For `holder_tid`, see blocked_event. */
void sleepers_note(struct sleepers *sleepers, struct note_writer *notes, uint32_t pid, uint32_t tid,
		   uint32_t holder_tid);
void sleepers_release(struct sleepers *sleepers);

#define SYSCALL_ARGUMENT_COUNT 6

/* Where a thread entered the kernel. Outside a system call, the number is -1. */
struct kernel_entry {
	long number;
	uint64_t arguments[SYSCALL_ARGUMENT_COUNT], stack_pointer, runtime_addr;
};

/* Fails for a thread that is running. If /proc refuses, errno is EACCES or EPERM. */
bool sleeper_read_entry(uint32_t pid, uint32_t tid, struct kernel_entry *entry);
/* Gives how many bytes could be read. */
size_t sleeper_read_memory(uint32_t pid, uint32_t tid, uint64_t runtime_addr, void *bytes,
			   size_t size);
