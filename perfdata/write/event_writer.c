/* Writes each kind of event as the record that the kernel would have made, or as a note. */
#include "perfdata/write/event_writer.h"

#include "perfdata/read/facts.h"
#include "perfdata/trace/tracing_data.h"

/* Every source gets these, whatever it had. */
#define COMMON_FIELDS                                                                              \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |            \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)
#define OPTIONAL_FIELDS                                                                            \
	(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)

enum {
	PROTECTION_READ = 1,
	PROTECTION_EXECUTE = 4,
	MAPPING_PRIVATE = 2,
};

static uint64_t id_of(uint32_t source)
{
	return (uint64_t)source + 1;
}

static void put_source(struct field_writer out, struct perf_event_attr attr, uint32_t source)
{
	size_t start = put_record_start(out, TOOL_RECORD_ATTR, 0);

	attr.size = PERF_ATTR_SIZE_VER5;
	attr.sample_type = COMMON_FIELDS | (attr.sample_type & OPTIONAL_FIELDS);
	attr.read_format = 0;
	attr.sample_id_all = true;
	buffer_append(out.buffer, &attr, attr.size);
	put_u64(out, id_of(source));
	put_record_end(out, start);
}

static void put_text_feature(struct field_writer out, enum written_feature feature,
			     const char *text)
{
	size_t start = put_feature_start(out, feature);

	put_sized_string(out, text);
	put_record_end(out, start);
}

static void put_formats(struct field_writer out, const struct recording_info *info)
{
	AUTO_VECTOR(const struct tracepoint *) tracepoints = { 0 };
	AUTO_BUFFER data = { 0 };

	vector_for_each (source, &info->sources)
		if (source->tracepoint)
			vector_push(&tracepoints, source->tracepoint);
	if (!tracepoints.count)
		return;
	size_t start = put_record_start(out, TOOL_RECORD_TRACING_DATA, 0);

	tracing_data_write(tracepoints.items, tracepoints.count, &data);
	put_u32(out, data.size);
	put_record_end(out, start);
	buffer_append(out.buffer, data.data, data.size);
}

void event_writer_start(struct note_writer *writer, const struct recording_info *info)
{
	struct field_writer out = writer->records;

	put_u64(out, WRITER_MAGIC);
	put_u64(out, WRITER_PIPE_HEADER_SIZE);
	for (uint32_t i = 0; i < info->sources.count; i++)
		put_source(out, info->sources.items[i].attr, i);
	put_formats(out, info);
	put_text_feature(out, WRITTEN_OS_RELEASE, info->os_release);
	put_text_feature(out, WRITTEN_ARCH, info->machine);
	for (uint32_t i = 0; i < info->sources.count; i++)
		note_source_name(writer, i, info->sources.items[i].name);
	facts_note_info(writer, info);
	note_writer_end_round(writer);
}

static void put_task(struct field_writer out, const struct event *event)
{
	put_u32(out, event->pid);
	put_u32(out, event->tid);
}

static void put_scene(struct field_writer out, const struct event *event)
{
	put_task(out, event);
	put_u64(out, event->time_ns);
	put_u32(out, event->cpu);
	put_u32(out, 0);
}

static void put_trailer(struct field_writer out, const struct event *event, size_t start)
{
	put_scene(out, event);
	put_u64(out, id_of(event->source));
	put_record_end(out, start);
}

static void put_words(struct field_writer out, const unaligned_u64 *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		put_u64(out, words[i]);
}

static void put_stack(struct field_writer out, struct bytes stack)
{
	put_u64(out, roundup(stack.size, 8));
	if (!stack.size)
		return;
	size_t start = out.buffer->size;

	buffer_append(out.buffer, stack.data, stack.size);
	put_padding(out, start);
	put_u64(out, stack.size);
}

static void put_sample(struct field_writer out, uint64_t fields, const struct event *event)
{
	const struct sample_event *sample = &event->sample;
	size_t start = put_record_start(out, PERF_RECORD_SAMPLE, event->mode);

	put_u64(out, id_of(event->source));
	put_u64(out, sample->runtime_addr);
	put_scene(out, event);
	put_u64(out, sample->period);
	if (fields & PERF_SAMPLE_CALLCHAIN) {
		put_u64(out, sample->chain_length);
		put_words(out, sample->chain, sample->chain_length);
	}
	if (fields & PERF_SAMPLE_RAW) {
		size_t size_at = out.buffer->size;

		put_u32(out, roundup(sizeof(uint32_t) + sample->raw.size, 8) - sizeof(uint32_t));
		buffer_append(out.buffer, sample->raw.data, sample->raw.size);
		put_padding(out, size_at);
	}
	if (fields & PERF_SAMPLE_REGS_USER) {
		put_u64(out, sample->registers.abi);
		put_words(out, sample->registers.values,
			  __builtin_popcountll(sample->registers.mask));
	}
	if (fields & PERF_SAMPLE_STACK_USER) {
		/* The fields that were added must not make the record too large. */
		size_t used = out.buffer->size - start + 2 * sizeof(uint64_t);
		size_t room = WRITER_MAX_RECORD_SIZE - MIN(used, WRITER_MAX_RECORD_SIZE);

		put_stack(out, (struct bytes){ sample->stack.data, MIN(sample->stack.size, room) });
	}
	put_record_end(out, start);
}

static void put_mmap(struct field_writer out, const struct event *event)
{
	const struct mmap_event *mmap = &event->mmap;
	size_t start = put_record_start(
		out, PERF_RECORD_MMAP2,
		event->mode | (mmap->build_id.size ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0) |
			(mmap->is_executable ? 0 : PERF_RECORD_MISC_MMAP_DATA));

	put_task(out, event);
	put_u64(out, mmap->runtime_addr);
	put_u64(out, mmap->size);
	put_u64(out, mmap->file_offset);
	if (mmap->build_id.size) {
		put_u8(out, mmap->build_id.size);
		put_u8(out, 0);
		put_u16(out, 0);
		buffer_append(out.buffer, mmap->build_id.bytes, BUILD_ID_MAX_SIZE);
	} else {
		put_u32(out, mmap->file.major);
		put_u32(out, mmap->file.minor);
		put_u64(out, mmap->file.inode);
		put_u64(out, 0);
	}
	put_u32(out, PROTECTION_READ | (mmap->is_executable ? PROTECTION_EXECUTE : 0));
	put_u32(out, MAPPING_PRIVATE);
	put_padded_string(out, mmap->path);
	put_trailer(out, event, start);
}

static void put_comm(struct field_writer out, const struct event *event)
{
	size_t start = put_record_start(out, PERF_RECORD_COMM,
					event->comm.is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0);

	put_task(out, event);
	put_padded_string(out, event->comm.name);
	put_trailer(out, event, start);
}

static void put_fork_or_exit(struct field_writer out, const struct event *event)
{
	size_t start = put_record_start(
		out, event->kind == EVENT_FORK ? PERF_RECORD_FORK : PERF_RECORD_EXIT,
		event->task.is_synthesized ? PERF_RECORD_MISC_FORK_EXEC : 0);

	put_u32(out, event->pid);
	put_u32(out, event->task.parent_pid);
	put_u32(out, event->tid);
	put_u32(out, event->task.parent_tid);
	put_u64(out, event->time_ns);
	put_trailer(out, event, start);
}

static void put_switch(struct field_writer out, const struct event *event)
{
	const struct switch_event *change = &event->context_switch;
	uint16_t misc = (change->is_out ? PERF_RECORD_MISC_SWITCH_OUT : 0) |
			(change->is_preempted ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0);

	put_trailer(out, event, put_record_start(out, PERF_RECORD_SWITCH, misc));
}

static void put_ksymbol(struct field_writer out, const struct event *event)
{
	size_t start = put_record_start(out, PERF_RECORD_KSYMBOL, 0);

	put_u64(out, event->ksymbol.runtime_addr);
	put_u32(out, event->ksymbol.size);
	put_u16(out, PERF_RECORD_KSYMBOL_TYPE_BPF);
	put_u16(out, event->ksymbol.is_removed ? PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER : 0);
	put_padded_string(out, event->ksymbol.name);
	put_trailer(out, event, start);
}

static void put_lost(struct field_writer out, const struct event *event)
{
	size_t start = put_record_start(out, PERF_RECORD_LOST, 0);

	put_u64(out, id_of(event->source));
	put_u64(out, event->lost_count);
	put_trailer(out, event, start);
}

void event_writer_put(struct note_writer *writer, const struct recording_info *info,
		      const struct event *event)
{
	struct field_writer out = writer->records;

	switch (event->kind) {
	case EVENT_SAMPLE:
		put_sample(out, info->sources.items[event->source].attr.sample_type, event);
		break;
	case EVENT_MMAP:
		put_mmap(out, event);
		break;
	case EVENT_COMM:
		put_comm(out, event);
		break;
	case EVENT_FORK:
	case EVENT_EXIT:
		put_fork_or_exit(out, event);
		break;
	case EVENT_SWITCH:
		put_switch(out, event);
		break;
	case EVENT_KSYMBOL:
		put_ksymbol(out, event);
		break;
	case EVENT_LOST:
		put_lost(out, event);
		break;
	default:
		note_event(writer, event);
	}
}

void event_writer_put_losses(struct note_writer *writer, const struct recording_health *health)
{
	facts_note_losses(writer, health);
	if (health->lost_samples)
		put_lost(writer->records, &(struct event){ .lost_count = health->lost_samples });
}
