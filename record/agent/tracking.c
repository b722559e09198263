/* Passes on the records of tasks and mappings, and tells the doubts about each. */
#include "tracking.h"

#include <limits.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "nudge.h"

enum {
	/* A mapping with the longest path, after a record of losses. */
	LARGEST_WRITE = PATH_MAX + 256
};

static void take_mapping(struct tracking *tracking, const struct record_header *record)
{
	struct cursor cursor = record_body(record);
	struct mmap_record map = { .origin = sampler_take_origin(tracking->sampler, record),
				   .mode = record->misc & MISC_MODE_MASK,
				   .protection = PROT_READ |
						 (record->misc & MISC_MMAP_DATA ? 0 : PROT_EXEC),
				   .flags = MAP_PRIVATE };

	map.origin.pid = cursor_u32(&cursor);
	map.origin.tid = cursor_u32(&cursor);
	map.runtime_addr = cursor_u64(&cursor);
	map.size = cursor_u64(&cursor);
	map.file_offset = cursor_u64(&cursor);
	if (record->type == RECORD_MMAP2) {
		struct cursor file = cursor_split(&cursor, 24);

		if (record->misc & MISC_MMAP_BUILD_ID) {
			size_t size = cursor_u8(&file);

			cursor_skip(&file, 3);
			map.build_id = build_id_from_bytes(cursor_bytes(&file, size));
		} else {
			map.file.major = cursor_u32(&file);
			map.file.minor = cursor_u32(&file);
			map.file.inode = cursor_u64(&file);
		}
	}
	if (record->type == RECORD_MMAP2 && !mmap2_is_short(cursor)) {
		/* Some kernels leave this 0 for anonymous memory, so the record's flag decides. */
		map.protection = cursor_u32(&cursor) | (map.protection & PROT_EXEC);
		map.flags = cursor_u32(&cursor);
	}
	map.path = cursor_string(&cursor);
	if (cursor.failed)
		return;
	doubts_see_mapping(&tracking->doubts, &map);
	if (tracking->keeps_changes && (map.protection & PROT_EXEC))
		vector_push(&tracking->changes,
			    (struct mapping_change){ map.origin.pid, map.origin.time_ns,
						     map.runtime_addr, map.size });
	mmap_writer_add(&tracking->mmaps, &map);
}

static void take_task(struct tracking *tracking, const struct record_header *record,
		      uint64_t time_ns)
{
	struct cursor cursor = record_body(record);
	uint32_t pid = cursor_u32(&cursor);

	if (record->type == RECORD_FORK) {
		uint32_t parent_pid = cursor_u32(&cursor);

		doubts_see_fork(&tracking->doubts, pid, parent_pid, time_ns);
		family_see_fork(&tracking->family, pid, parent_pid, time_ns);
	} else if (record->type == RECORD_EXIT && !tracking->sampler->target->is_system) {
		privileged_check_exit(&tracking->privileged, record_body(record));
	} else if (record->type == RECORD_COMM) {
		doubts_see_name(&tracking->doubts, pid, record->misc & MISC_COMM_EXEC, time_ns);
	}
	buffer_append(&tracking->mmaps.records->timed, record, record->size);
}

/*
 * The kernel tells of a loss only with its next record, which may come long after the samples that
 * needed the lost one. So a ring that had no room for the largest record counts as overflowed. The
 * gap starts with the last record that was written before it was that full.
 */
static void drain(struct tracking *tracking, struct ring *ring)
{
	size_t safe_fill = ring->size - LARGEST_WRITE;
	uint64_t safe_end = UINT64_MAX, safe_ns = 0;
	const struct record_header *record;

	ring_mark_end(ring);
	for (uint64_t start = ring->tail;; start = ring->tail) {
		record = ring_next(ring, &tracking->scratch);
		if (ring->fill > safe_fill)
			safe_end = MIN(safe_end, start + safe_fill);
		if (!record)
			break;
		uint64_t time_ns = sampler_take_origin(tracking->sampler, record).time_ns;

		if (start <= safe_end)
			safe_ns = time_ns;
		if (record->type == RECORD_MMAP || record->type == RECORD_MMAP2)
			take_mapping(tracking, record);
		else if (record_is_nudge(record))
			tracking->nudged_ns = time_ns;
		else
			take_task(tracking, record, time_ns);
	}
	tracking->lost_records += ring_take_losses(ring);
	if (safe_end != UINT64_MAX) {
		tracking->overflows++;
		doubts_open_gap(&tracking->doubts, safe_ns);
	}
}

void tracking_catch_up(struct tracking *tracking)
{
	vector_for_each (rings, &tracking->sampler->cpus)
		drain(tracking, &rings->tasks);
}

uint64_t tracking_now_ns(struct tracking *tracking)
{
	const struct sampler *sampler = tracking->sampler;

	if (sampler->plan->tracker.use_clockid)
		return monotonic_ns();
	tracking->nudged_ns = 0;
	vector_for_each (rings, &sampler->cpus)
		if (nudge_ring(sampler->plan, &rings->tasks, rings->cpu))
			break;
	tracking_catch_up(tracking);
	return tracking->nudged_ns;
}

void tracking_release(struct tracking *tracking)
{
	mmap_writer_release(&tracking->mmaps);
	privileged_release(&tracking->privileged);
	doubts_release(&tracking->doubts);
	family_release(&tracking->family);
	buffer_release(&tracking->scratch);
	vector_release(&tracking->changes);
}
