/*
 * The stream of a machine whose tasks fork, exec, map, rename themselves and die at random, with
 * ids that come round again. Tasks are sampled where one library is mapped.
 */
#pragma once

#include <linux/perf_event.h>

#include "perfdata/wire/notes_writer.h"

#define CHURN_TASKS 64
#define CHURN_ADDRESS 0x400000
#define CHURN_MAPPING_SIZE 0x10000
#define CHURN_FIRST_ID 100

struct churn_task {
	uint32_t pid, tid;
};

struct churn {
	uint64_t seed, time_ns;
	uint32_t id_count, last_id;
	struct churn_task tasks[CHURN_TASKS];
	struct field_writer out;
};

static inline uint32_t churn_random(struct churn *churn, uint32_t limit)
{
	churn->seed = churn->seed * UINT64_C(6364136223846793005) + 1;
	return (churn->seed >> 33) % limit;
}

static inline void churn_put_origin(struct churn *churn, struct churn_task task)
{
	put_u32(churn->out, task.pid);
	put_u32(churn->out, task.tid);
	put_u64(churn->out, ++churn->time_ns);
}

static inline void churn_end_record(struct churn *churn, size_t start, struct churn_task task)
{
	churn_put_origin(churn, task);
	put_record_end(churn->out, start);
}

static inline void churn_name(struct churn *churn, struct churn_task task, uint16_t misc)
{
	AUTO_FREE char *name = xasprintf("name%" PRIu32, churn_random(churn, 500));
	size_t start = put_record_start(churn->out, PERF_RECORD_COMM, misc);

	put_u32(churn->out, task.pid);
	put_u32(churn->out, task.tid);
	put_padded_string(churn->out, name);
	churn_end_record(churn, start, task);
}

static inline void churn_map(struct churn *churn, struct churn_task task)
{
	AUTO_FREE char *path = xasprintf("/absent/lib%" PRIu32 ".so", churn_random(churn, 200));
	size_t start = put_record_start(churn->out, PERF_RECORD_MMAP, PERF_RECORD_MISC_USER);

	put_u32(churn->out, task.pid);
	put_u32(churn->out, task.tid);
	put_u64(churn->out, CHURN_ADDRESS);
	put_u64(churn->out, CHURN_MAPPING_SIZE >> churn_random(churn, 2));
	put_u64(churn->out, 0);
	put_padded_string(churn->out, path);
	churn_end_record(churn, start, task);
}

static inline void churn_link(struct churn *churn, uint32_t type, struct churn_task task,
			      struct churn_task parent)
{
	size_t start = put_record_start(churn->out, type, 0);

	put_u32(churn->out, task.pid);
	put_u32(churn->out, parent.pid);
	put_u32(churn->out, task.tid);
	put_u32(churn->out, parent.tid);
	put_u64(churn->out, churn->time_ns);
	churn_end_record(churn, start, task);
}

static inline uint32_t churn_free_id(struct churn *churn)
{
	for (;;) {
		uint32_t id = CHURN_FIRST_ID + ++churn->last_id % churn->id_count;
		bool is_used = false;

		for (size_t i = 0; i < CHURN_TASKS; i++)
			is_used |= churn->tasks[i].pid == id || churn->tasks[i].tid == id;
		if (!is_used)
			return id;
	}
}

static inline void churn_start(struct churn *churn)
{
	struct field_writer out = churn->out;
	struct perf_event_attr attr = { .sample_id_all = 1 };
	CLEANUP(note_writer_release) struct note_writer notes = { .records = out };

	put_u64(out, WRITER_MAGIC);
	put_u64(out, WRITER_PIPE_HEADER_SIZE);
	size_t start = put_record_start(out, TOOL_RECORD_ATTR, 0);

	attr.type = PERF_TYPE_SOFTWARE;
	attr.size = sizeof(attr);
	attr.sample_period = NS_PER_MS;
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	buffer_append(out.buffer, &attr, sizeof(attr));
	put_record_end(out, start);
	note_text_fact(&notes, FACT_HOSTNAME, "churner");
	note_writer_end_round(&notes);
	for (size_t i = 0; i < CHURN_TASKS; i++) {
		uint32_t id = churn_free_id(churn);

		churn->tasks[i] = (struct churn_task){ id, id };
		churn_name(churn, churn->tasks[i], PERF_RECORD_MISC_COMM_EXEC);
		churn_map(churn, churn->tasks[i]);
	}
}

/* One task dies, and another's child takes its place. The first task lives for ever. */
static inline void churn_replace_task(struct churn *churn)
{
	struct churn_task *task = &churn->tasks[1 + churn_random(churn, CHURN_TASKS - 1)];
	struct churn_task parent = churn->tasks[churn_random(churn, CHURN_TASKS)];
	uint32_t id = churn_free_id(churn), fate = churn_random(churn, 4);
	struct churn_task child = { fate ? id : parent.pid, id };

	churn_link(churn, PERF_RECORD_FORK, child, parent);
	churn_link(churn, PERF_RECORD_EXIT, *task, parent);
	*task = child;
	if (fate >= 2) {
		churn_name(churn, child, PERF_RECORD_MISC_COMM_EXEC);
		churn_map(churn, child);
	}
	if (!churn_random(churn, 4))
		churn_map(churn, churn->tasks[churn_random(churn, CHURN_TASKS)]);
	if (!churn_random(churn, 4))
		churn_name(churn, churn->tasks[churn_random(churn, CHURN_TASKS)], 0);
}

/* Replaces the buffer's contents with a second of the stream. */
static inline void churn_second(struct churn *churn, unsigned int births, unsigned int samples)
{
	buffer_truncate(churn->out.buffer, 0);
	if (!churn->time_ns)
		churn_start(churn);
	churn->time_ns += NS_PER_SECOND;
	put_record_end(churn->out, put_record_start(churn->out, TOOL_RECORD_FINISHED_ROUND, 0));
	for (unsigned int i = 0; i < births; i++)
		churn_replace_task(churn);
	for (unsigned int i = 0; i < samples; i++) {
		size_t start =
			put_record_start(churn->out, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);

		put_u64(churn->out, CHURN_ADDRESS + churn_random(churn, CHURN_MAPPING_SIZE));
		churn_end_record(churn, start, churn->tasks[churn_random(churn, CHURN_TASKS)]);
	}
}
