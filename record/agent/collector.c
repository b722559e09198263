/* Takes each record out of the rings, and passes it on or counts it as lost. */
#include "collector.h"

#include <sys/mman.h>

#include "base/clock.h"

#define RING_CHECK_NS (10 * NS_PER_MS)

enum {
	BATCH_SIZE = 48 << 10
};

/* Replaces the kernel's id at the cursor with the recording's own, and gives the source. */
static const struct planned_event *take_id(struct collector *collector, struct cursor *cursor)
{
	struct sampler *sampler = &collector->sampler;
	uint8_t *place = (uint8_t *)cursor->next;
	const struct hash_entry *entry =
		hash_map_find(&sampler->event_by_kernel_id, cursor_u64(cursor), 0);
	size_t index = entry ? entry->number : LEAD_EVENT;
	uint64_t id = source_id(index);

	if (!cursor->failed)
		memcpy(place, &id, sizeof(id));
	return &sampler->plan->events.items[index];
}

/* Reads the fields that end every record but a sample. */
static struct origin take_origin(struct collector *collector, const struct record_header *record)
{
	struct cursor cursor = record_body(record);
	struct origin origin;

	cursor_skip(&cursor, cursor.left - (collector->records.has_ids ? 32 : 24));
	origin.pid = cursor_u32(&cursor);
	origin.tid = cursor_u32(&cursor);
	origin.time_ns = cursor_u64(&cursor);
	if (collector->records.has_ids)
		take_id(collector, &cursor);
	origin.cpu = cursor_u32(&cursor);
	return origin;
}

static void take_mapping(struct collector *collector, const struct record_header *record)
{
	struct cursor cursor = record_body(record);
	struct mmap_record map = { .origin = take_origin(collector, record),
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
	if (!cursor.failed)
		mmap_writer_add(&collector->mmaps, &map);
}

static void take_other_record(struct collector *collector, const struct record_header *record,
			      bool is_from_tracker)
{
	struct cursor cursor = record_body(record);

	if (record->type == RECORD_THROTTLE || record->type == RECORD_UNTHROTTLE) {
		cursor_u64(&cursor);
		take_id(collector, &cursor);
	} else if (record->type == RECORD_LOST_SAMPLES) {
		collector->lost_samples += cursor_u64(&cursor);
	} else if (record->type == RECORD_LOST) {
		take_id(collector, &cursor);
		*(is_from_tracker ? &collector->lost_names : &collector->lost_samples) +=
			cursor_u64(&cursor);
	}
	take_origin(collector, record);
	buffer_append(&collector->records.timed, record, record->size);
}

static void hit_chain(struct collector *collector, struct cursor *cursor)
{
	struct cursor chain = cursor_over(
		cursor_array(cursor, cursor_u64(cursor), sizeof(uint64_t)), HOST_IS_BIG_ENDIAN);
	bool is_kernel = false;

	while (chain.left) {
		uint64_t address = cursor_u64(&chain);

		if (address >= CHAIN_LOWEST_MARK) {
			is_kernel = address == CHAIN_KERNEL_MARK;
		} else if (is_kernel) {
			/* After a call that ends a function, the return address is in the next. */
			kernel_code_hit(collector->kernel_code, address);
			kernel_code_hit(collector->kernel_code, address - 1);
		}
	}
}

/* Skips the user's registers. A kernel thread has none. */
static uint64_t take_stack_pointer(const struct collector *collector,
				   const struct attributes *attributes, struct cursor *cursor)
{
	size_t count = cursor_u64(cursor) ? __builtin_popcountll(attributes->sample_regs_user) : 0;
	struct cursor registers = cursor_split(cursor, count * sizeof(uint64_t));

	cursor_array(&registers, collector->stack_pointer_index, sizeof(uint64_t));
	return cursor_u64(&registers);
}

/* The kernel reserves the whole stack copy, however little of it there was to fill. */
static void trim_stack(struct copy_sizes *sizes, struct record_header *record,
		       struct cursor *cursor, uint32_t pid, uint64_t stack_addr)
{
	uint64_t *fields = (uint64_t *)cursor->next;
	uint64_t reserved = cursor_u64(cursor);

	cursor_skip(cursor, reserved);
	uint64_t used = copy_sizes_weigh(sizes, pid, stack_addr, cursor_u64(cursor));
	uint64_t kept = roundup(used, 8);

	if (cursor->failed || kept >= reserved)
		return;
	fields[0] = kept;
	fields[1 + kept / 8] = used;
	record->size -= reserved - kept + (kept ? 0 : sizeof(used));
}

/* Returns false for a sample that was dropped. */
static bool take_sample(struct collector *collector, struct record_header *record, bool has_room,
			struct origin *origin)
{
	struct cursor cursor = record_body(record);
	uint64_t runtime_addr = cursor_u64(&cursor);

	origin->pid = cursor_u32(&cursor);
	origin->tid = cursor_u32(&cursor);
	origin->time_ns = cursor_u64(&cursor);
	if (!has_room)
		return false;
	const struct planned_event *event =
		collector->records.has_ids ? take_id(collector, &cursor)
					   : &collector->sampler.plan->events.items[LEAD_EVENT];
	const struct attributes *attributes = &event->attributes;

	cursor_skip(&cursor, attributes->sample_type & SAMPLE_PERIOD ? 16 : 8); /* after the CPU */
	if ((record->misc & MISC_MODE_MASK) == MISC_KERNEL)
		kernel_code_hit(collector->kernel_code, runtime_addr);
	if (attributes->sample_type & SAMPLE_CALLCHAIN)
		hit_chain(collector, &cursor);
	if (attributes->sample_type & SAMPLE_RAW)
		cursor_skip(&cursor, cursor_u32(&cursor));
	/* A chain's outer frames change least, so samples without a stack line up at their ends. */
	uint64_t start_addr = -(uint64_t)record->size;

	if (attributes->sample_type & SAMPLE_STACK_USER) {
		uint64_t stack_addr = take_stack_pointer(collector, attributes, &cursor);

		start_addr = stack_addr - (cursor.next + sizeof(uint64_t) - (uint8_t *)record);
		struct copy_sizes *sizes = &collector->sampler.copy_sizes;
		struct cursor reserved = cursor;

		if (copy_sizes_is_surplus(sizes, cursor_u64(&reserved), origin->time_ns))
			return true;
		trim_stack(sizes, record, &cursor, origin->pid, stack_addr);
	}
	jit_maps_hit(&collector->jit_maps, origin->pid);
	records_add_sample(&collector->records, record, origin->tid, start_addr);
	collector->samples++;
	return true;
}

/* Switches can far outnumber samples, so a slow link drops them too. */
static void take_switch(struct collector *collector, const struct record_header *record,
			bool has_room)
{
	struct origin origin = take_origin(collector, record);

	scheduling_saw_switch(&collector->scheduling, &origin);
	if (has_room)
		buffer_append(&collector->records.timed, record, record->size);
	else
		collector->scheduling.lost_records++;
}

static void put_lost(struct collector *collector, const struct origin *origin, uint64_t count)
{
	struct field_writer out = fields_native(&collector->records.timed);
	size_t start = put_record_start(out, RECORD_LOST, 0);

	put_u64(out, source_id(LEAD_EVENT));
	put_u64(out, count);
	records_end(&collector->records, start, origin);
	collector->lost_samples += count;
}

/* The rings hold far more than the queue, so the link gets time for as long as they have space. */
static bool wait_for_link(const struct sampler *sampler, uint64_t deadline_ns)
{
	for (uint64_t until_ns = 0; !link_has_room(until_ns);
	     until_ns = monotonic_ns() + RING_CHECK_NS) {
		if (monotonic_ns() >= deadline_ns)
			return false;
		vector_for_each (rings, &sampler->cpus)
			if (ring_is_nearly_full(&rings->samples) ||
			    ring_is_nearly_full(&rings->tasks))
				return false;
	}
	return true;
}

static void drain_samples(struct collector *collector, struct cpu_rings *rings,
			  uint64_t deadline_ns)
{
	struct origin origin = { .cpu = rings->cpu };
	uint64_t dropped = 0;

	for (struct record_header *record;
	     (record = ring_next(&rings->samples, &collector->scratch));) {
		if (record->type == RECORD_SAMPLE)
			dropped += !take_sample(collector, record,
						wait_for_link(&collector->sampler, deadline_ns),
						&origin);
		else if (record->type == RECORD_SWITCH || record->type == RECORD_SWITCH_CPU_WIDE)
			take_switch(collector, record,
				    wait_for_link(&collector->sampler, deadline_ns));
		else
			take_other_record(collector, record, false);
		if (collector->records.timed.size >= BATCH_SIZE)
			records_send(&collector->records);
	}
	if (dropped)
		put_lost(collector, &origin, dropped);
}

static void drain_tasks(struct collector *collector, struct ring *ring)
{
	for (const struct record_header *record; (record = ring_next(ring, &collector->scratch));) {
		if (record->type == RECORD_MMAP || record->type == RECORD_MMAP2)
			take_mapping(collector, record);
		else
			take_other_record(collector, record, true);
	}
}

void collector_run_round(struct collector *collector, uint64_t deadline_ns)
{
	struct sampler *sampler = &collector->sampler;

	scheduling_mark_end(&collector->scheduling);
	/* In this order, a round has every mapping that its samples need. */
	vector_for_each (rings, &sampler->cpus)
		ring_mark_end(&rings->samples);
	vector_for_each (rings, &sampler->cpus)
		ring_mark_end(&rings->tasks);
	vector_for_each (rings, &sampler->cpus)
		drain_tasks(collector, &rings->tasks);
	kernel_code_look(collector->kernel_code, &collector->records);
	jit_maps_work(&collector->jit_maps, &collector->records, false);
	records_start_round(&collector->records);
	/* The CPUs take turns to go first, so that a slow link does not favour one. */
	collector->rounds++;
	for (size_t i = 0; i < sampler->cpus.count; i++)
		drain_samples(collector,
			      &sampler->cpus.items[(collector->rounds + i) % sampler->cpus.count],
			      deadline_ns);
	records_send(&collector->records);
	scheduling_collect(&collector->scheduling, &collector->records.notes, &collector->scratch);
	markers_collect(&collector->markers, &collector->records.notes);
}

void collector_release(struct collector *collector)
{
	markers_release(&collector->markers);
	scheduling_release(&collector->scheduling);
	sampler_release(&collector->sampler);
	records_release(&collector->records);
	mmap_writer_release(&collector->mmaps);
	kernel_code_destroy(collector->kernel_code);
	jit_maps_release(&collector->jit_maps);
	buffer_release(&collector->scratch);
}
