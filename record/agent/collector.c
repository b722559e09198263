/* Takes each record out of the rings, and passes it on or counts it as lost. */
#include "collector.h"

#include "base/clock.h"
#include "hotplug.h"
#include "nudge.h"
#include "rereading.h"

#define RING_CHECK_NS (10 * NS_PER_MS)

enum {
	BATCH_SIZE = 48 << 10,
	LARGEST_SWITCH_WRITE = 256, /* with a record of losses before it */
};

static void take_other_record(struct collector *collector, const struct record_header *record)
{
	struct cursor cursor = record_body(record);

	if (record_is_nudge(record))
		return;
	if (record->type == RECORD_THROTTLE || record->type == RECORD_UNTHROTTLE) {
		cursor_u64(&cursor);
		sampler_take_id(&collector->sampler, &cursor);
	} else if (record->type == RECORD_LOST_SAMPLES) {
		collector->lost_samples += cursor_u64(&cursor);
	}
	sampler_take_origin(&collector->sampler, record);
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

/* A timer's event, for one, names its callback by address. */
static void hit_fields(struct collector *collector, const field_list *fields, struct cursor raw)
{
	vector_for_each (field, fields) {
		struct cursor value = raw;

		cursor_skip(&value, field->offset);
		kernel_code_hit(collector->kernel_code, cursor_word(&value, field->size));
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
static bool take_sample(struct collector *collector, struct cpu_rings *rings,
			struct record_header *record, bool has_room, struct origin *origin)
{
	struct cursor cursor = record_body(record);
	uint64_t runtime_addr = cursor_u64(&cursor);

	origin->pid = cursor_u32(&cursor);
	origin->tid = cursor_u32(&cursor);
	origin->time_ns = cursor_u64(&cursor);
	if (!has_room)
		return false;
	const struct planned_event *event =
		collector->records.has_ids ? sampler_take_id(&collector->sampler, &cursor)
					   : &collector->sampler.plan->events.items[LEAD_EVENT];
	const struct attributes *attributes = &event->attributes;

	cursor_skip(&cursor, attributes->sample_type & SAMPLE_PERIOD ? 16 : 8); /* after the CPU */
	if ((record->misc & MISC_MODE_MASK) == MISC_KERNEL)
		kernel_code_hit(collector->kernel_code, runtime_addr);
	if (attributes->sample_type & SAMPLE_CALLCHAIN)
		hit_chain(collector, &cursor);
	if (attributes->sample_type & SAMPLE_RAW)
		hit_fields(collector, &event->code_fields,
			   cursor_split(&cursor, cursor_u32(&cursor)));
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
	doubts_cover_sample(&collector->tracking.doubts, origin);
	switch_trail_see_sample(&rings->trail, &collector->records, origin);
	jit_maps_hit(&collector->jit_maps, origin->pid);
	records_add_sample(&collector->records, record, origin->tid, start_addr);
	collector->samples++;
	return true;
}

/* Records of one ring that were lost in a row. */
struct loss {
	struct origin origin; /* of the last record that was read, whether kept or not */
	uint64_t count;
	uint64_t *total;
};

static void put_lost(struct records *records, struct origin origin, uint64_t time_ns,
		     uint64_t count)
{
	struct field_writer out = fields_native(&records->timed);
	size_t start = put_record_start(out, RECORD_LOST, 0);

	origin.time_ns = time_ns;
	put_u64(out, source_id(LEAD_EVENT));
	put_u64(out, count);
	records_end(records, start, &origin);
}

/*
 * The record's time lies inside the gap, so that readers can distrust just that stretch. It has a
 * count only for samples: the other losses are told apart, as facts.
 */
static void close_loss(struct collector *collector, struct loss *loss, uint64_t time_ns)
{
	if (!loss->count)
		return;
	put_lost(&collector->records, loss->origin, time_ns,
		 loss->total == &collector->lost_samples ? loss->count : 0);
	*loss->total += loss->count;
	loss->count = 0;
}

/* Call this after each record of the ring, once `loss->origin` is that record's. */
static void follow_loss(struct collector *collector, struct loss *loss, struct ring *ring,
			bool was_kept)
{
	loss->count += ring_take_losses(ring) + !was_kept;
	if (was_kept)
		close_loss(collector, loss, loss->origin.time_ns - 1);
}

static void close_last_loss(struct collector *collector, struct loss *loss, struct ring *ring)
{
	bool has_clock = collector->sampler.plan->tracker.use_clockid;

	loss->count += ring_take_losses(ring);
	if (loss->origin.time_ns)
		close_loss(collector, loss, loss->origin.time_ns + 1);
	else if (loss->count)
		close_loss(collector, loss, has_clock ? monotonic_ns() : 0);
}

/* The rings hold far more than the queue, so the link gets time for as long as they have space. */
static bool wait_for_link(const struct sampler *sampler, uint64_t deadline_ns)
{
	for (uint64_t until_ns = 0; !link_has_room(until_ns);
	     until_ns = monotonic_ns() + RING_CHECK_NS) {
		if (monotonic_ns() >= deadline_ns)
			return false;
		vector_for_each (rings, &sampler->cpus)
			for (size_t i = 0; i < RING_KIND_COUNT; i++)
				if (ring_is_nearly_full(&rings->all[i]))
					return false;
	}
	return true;
}

static void drain_ring(struct collector *collector, struct cpu_rings *rings, struct ring *ring,
		       struct loss loss, uint64_t deadline_ns)
{
	loss.origin.cpu = rings->cpu;
	for (struct record_header *record; (record = ring_next(ring, &collector->scratch));) {
		if (record->type == RECORD_SAMPLE)
			follow_loss(collector, &loss, ring,
				    take_sample(collector, rings, record,
						wait_for_link(&collector->sampler, deadline_ns),
						&loss.origin));
		else
			take_other_record(collector, record);
		if (collector->records.timed.size >= BATCH_SIZE)
			records_send(&collector->records);
	}
	close_last_loss(collector, &loss, ring);
}

static void drain_samples(struct collector *collector, struct cpu_rings *rings,
			  uint64_t deadline_ns)
{
	drain_ring(collector, rings, &rings->samples,
		   (struct loss){ .total = &collector->lost_samples }, deadline_ns);
}

static void drain_traces(struct collector *collector, struct cpu_rings *rings, uint64_t deadline_ns)
{
	struct loss loss = { .total = &collector->lost_trace_events };

	drain_ring(collector, rings, &rings->system_traces, loss, deadline_ns);
	drain_ring(collector, rings, &rings->target_traces, loss, deadline_ns);
}

/*
 * Threads' times are added up as the events go by, so a gap in the switches is also told at its
 * start. That lies in the round before this one, whose events a reader still holds.
 */
static void open_switch_loss(struct collector *collector, struct cpu_rings *rings,
			     struct loss *loss, bool has_room)
{
	uint64_t missed = ring_take_losses(&rings->switches);

	if (!loss->count && (missed || !has_room))
		put_lost(&collector->records, loss->origin,
			 missed && rings->last_switch_ns ? rings->last_switch_ns + 1
							 : loss->origin.time_ns,
			 0);
	loss->count += missed;
}

/* Switches can far outnumber samples, so a slow link drops them too. */
static void drain_switches(struct collector *collector, struct cpu_rings *rings,
			   uint64_t deadline_ns)
{
	struct records *records = &collector->records;
	struct loss loss = { .origin.cpu = rings->cpu, .total = &collector->lost_switches };
	size_t fill = 0;

	for (const struct record_header *record;
	     (record = ring_next(&rings->switches, &collector->scratch));) {
		fill = MAX(fill, rings->switches.fill);
		if (record->type != RECORD_SWITCH && record->type != RECORD_SWITCH_CPU_WIDE)
			continue;
		bool has_room = wait_for_link(&collector->sampler, deadline_ns);

		loss.origin = sampler_take_origin(&collector->sampler, record);
		scheduling_saw_switch(&collector->scheduling, &loss.origin);
		switch_trail_see_switch(&rings->trail, records, &loss.origin,
					record->misc & MISC_SWITCH_OUT);
		open_switch_loss(collector, rings, &loss, has_room);
		rings->last_switch_ns = loss.origin.time_ns;
		follow_loss(collector, &loss, &rings->switches, has_room);
		if (has_room)
			buffer_append(&records->timed, record, record->size);
		if (records->timed.size >= BATCH_SIZE)
			records_send(records);
	}
	switch_trail_end_round(&rings->trail, records);
	open_switch_loss(collector, rings, &loss, true);
	close_last_loss(collector, &loss, &rings->switches);
	/* The kernel tells of a loss with its next record, which must come by the next round. */
	if (fill && fill + LARGEST_SWITCH_WRITE > rings->switches.size &&
	    ring_is_empty(&rings->switches) && !collector->has_stopped)
		nudge_ring(collector->sampler.plan, &rings->switches, rings->cpu);
}

static void note_loss(struct collector *collector, enum note_fact fact, uint64_t *noted,
		      uint64_t total)
{
	if (total != *noted)
		note_number_fact(&collector->records.notes, fact, total);
	*noted = total;
}

static void note_losses(struct collector *collector)
{
	struct noted_losses *noted = &collector->noted;

	note_loss(collector, FACT_LOST_SWITCHES, &noted->switches,
		  collector->lost_switches + collector->scheduling.lost_wakeups);
	note_loss(collector, FACT_LOST_TASK_RECORDS, &noted->task_records,
		  collector->tracking.lost_records);
	note_loss(collector, FACT_LOST_TRACE_EVENTS, &noted->trace_events,
		  collector->lost_trace_events);
	note_loss(collector, FACT_UNSAMPLED_NS, &noted->unsampled_ns, collector->unsampled_ns);
}

void collector_run_round(struct collector *collector, uint64_t deadline_ns)
{
	struct sampler *sampler = &collector->sampler;
	size_t cpu_count = sampler->cpus.count;

	/* Mappings are never dropped from the queue. Past its budget, the kernel drops and counts.
	 */
	if (link_is_over_budget() && !collector->has_stopped && !link_has_room(deadline_ns))
		return;
	collector->round_start_ns = monotonic_ns();
	scheduling_mark_end(&collector->scheduling);
	/* In this order, a round has every mapping that its samples need, or knows that it has not.
	 */
	vector_for_each (rings, &sampler->cpus) {
		ring_mark_end(&rings->samples);
		ring_mark_end(&rings->switches);
		ring_mark_end(&rings->system_traces);
		ring_mark_end(&rings->target_traces);
	}
	hotplug_follow(collector);
	tracking_catch_up(&collector->tracking);
	kernel_code_look(collector->kernel_code, &collector->records);
	jit_maps_work(&collector->jit_maps, &collector->records, false);
	records_start_round(&collector->records);
	rereading_run(&collector->tracking, deadline_ns);
	/* The CPUs take turns to go first, so that a slow link does not favour one. */
	collector->rounds++;
	for (size_t i = 0; i < cpu_count; i++)
		drain_samples(collector, &sampler->cpus.items[(collector->rounds + i) % cpu_count],
			      deadline_ns);
	for (size_t i = 0; i < cpu_count; i++)
		drain_switches(collector, &sampler->cpus.items[(collector->rounds + i) % cpu_count],
			       deadline_ns);
	for (size_t i = 0; i < cpu_count; i++)
		drain_traces(collector, &sampler->cpus.items[(collector->rounds + i) % cpu_count],
			     deadline_ns);
	records_send(&collector->records);
	scheduling_collect(&collector->scheduling, &collector->records.notes, &collector->scratch);
	markers_collect(&collector->markers, &collector->records.notes);
	note_losses(collector);
	doubts_prune(&collector->tracking.doubts);
}

/* No record takes half of its ring, so a ring that was never that full has lost nothing. */
static void bring_out_losses(const struct collector *collector, struct ring *ring, uint32_t cpu)
{
	if (ring->highest_fill > ring->size / 2 && !ring_read_losses(ring) &&
	    !nudge_ring(collector->sampler.plan, ring, cpu))
		link_warning(
			"a ring buffer of CPU %" PRIu32
			" was nearly full, and the agent cannot run there to ask what it lost last.\n"
			"More may have been lost than is counted.",
			cpu);
}

uint64_t collector_stop(struct collector *collector, uint64_t wait_ns)
{
	struct ring *wakeup_rings = collector->scheduling.wakeup_rings.items;

	sampler_stop(&collector->sampler);
	scheduling_stop(&collector->scheduling);
	uint64_t end_ns = monotonic_ns(), deadline_ns = end_ns + wait_ns;

	collector->has_stopped = true;
	collector_run_round(collector, deadline_ns);
	vector_for_each (rings, &collector->sampler.cpus) {
		for (size_t i = 0; i < RING_KIND_COUNT; i++)
			bring_out_losses(collector, &rings->all[i], rings->cpu);
		if (rings->cpu < collector->scheduling.wakeup_rings.count)
			bring_out_losses(collector, &wakeup_rings[rings->cpu], rings->cpu);
	}
	collector_run_round(collector, deadline_ns);
	sampler_warn_of_mute_counters(&collector->sampler);
	return end_ns;
}

void collector_release(struct collector *collector)
{
	markers_release(&collector->markers);
	scheduling_release(&collector->scheduling);
	sampler_release(&collector->sampler);
	records_release(&collector->records);
	tracking_release(&collector->tracking);
	kernel_code_destroy(collector->kernel_code);
	jit_maps_release(&collector->jit_maps);
	buffer_release(&collector->scratch);
}
