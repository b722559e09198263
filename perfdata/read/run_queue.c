/* A heap of runs, ordered by the time of each run's next record. */
#include "run_queue.h"

static inline bool is_before(const struct run *a, const struct run *b)
{
	return a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a->sequence < b->sequence;
}

void run_queue_end_run(struct run_queue *queue)
{
	struct run run = queue->growing;
	size_t at = queue->heap.count;

	if (!run.chunk)
		return;
	vector_push(&queue->heap, run);
	for (; at && is_before(&run, &queue->heap.items[(at - 1) / 2]); at = (at - 1) / 2)
		queue->heap.items[at] = queue->heap.items[(at - 1) / 2];
	queue->heap.items[at] = run;
	queue->growing.chunk = NULL;
}

void run_queue_start_run(struct run_queue *queue, struct chunk *chunk, uint32_t start,
			 uint64_t time_ns)
{
	run_queue_end_run(queue);
	chunk->users++;
	queue->growing = (struct run){ time_ns, queue->next_sequence++, chunk, start, start };
}

static inline void replace_earliest(struct run_queue *queue, struct run run)
{
	struct run *runs = queue->heap.items;
	size_t at = 0;

	for (size_t child = 1; child < queue->heap.count; at = child, child = 2 * at + 1) {
		if (child + 1 < queue->heap.count && is_before(&runs[child + 1], &runs[child]))
			child++;
		if (!is_before(&runs[child], &run))
			break;
		runs[at] = runs[child];
	}
	runs[at] = run;
}

/* Checked again, because a chunk that was read twice may have changed in between. */
static inline bool first_record(const struct run_queue *queue, const struct run *run,
				struct record *record)
{
	bool big_endian = queue->sources->info->big_endian;
	struct bytes bytes = { run->chunk->data + run->start, run->end - run->start };
	struct cursor records = cursor_over(bytes, big_endian);

	return record_take(&records, big_endian, record);
}

/* A run was read long ago, and each record's place depends on the size of the one before. */
static inline void prefetch_ahead(const struct run *run, uint32_t taken_size)
{
	enum {
		LINE_SIZE = 64,
		DISTANCE = 2048
	};
	size_t end = MIN((size_t)run->start + DISTANCE + taken_size, run->end);

	for (size_t at = run->start + MAX(taken_size, DISTANCE); at < end; at += LINE_SIZE)
		__builtin_prefetch(run->chunk->data + at);
}

bool run_queue_take(struct run_queue *queue, uint64_t limit_ns, struct record *record)
{
	for (;;) {
		if (unlikely(queue->lent))
			chunk_drop(TAKE(queue->lent));
		if (!queue->heap.count || queue->heap.items[0].time_ns > limit_ns)
			return false;

		struct run run = queue->heap.items[0];
		struct record following;

		if (unlikely(!run.chunk->data) && (queue->errnum = chunk_load(run.chunk)))
			return false;

		bool is_whole = first_record(queue, &run, record);

		prefetch_ahead(&run, is_whole ? record->size : 0);
		run.start += is_whole ? record->size : 0;
		if (likely(first_record(queue, &run, &following))) {
			run.time_ns = sources_order_time(queue->sources, &following);
			replace_earliest(queue, run);
		} else {
			queue->damaged_bytes += run.end - run.start;
			queue->lent = run.chunk;
			replace_earliest(queue, queue->heap.items[--queue->heap.count]);
		}
		if (likely(is_whole))
			return true;
	}
}

void run_queue_release(struct run_queue *queue)
{
	run_queue_end_run(queue);
	chunk_drop(queue->lent);
	vector_for_each (run, &queue->heap)
		chunk_drop(run->chunk);
	vector_release(&queue->heap);
}
