/* Holds the newest parts of a stream, and boils each older one down to what is still needed. */
#include "perfdata/backlog/backlog.h"

#include "perfdata/read/notes.h"
#include "perfdata/wire/raw_notes.h"
#include "task_history.h"

struct backlog {
	struct backlog_limits limits;
	VECTOR(struct backlog_part) parts;
	uint64_t first;
	size_t size;

	/* What is left of the parts before the first. */
	struct buffer header, notes;
	struct task_history tasks;
};

struct backlog *backlog_create(struct backlog_limits limits)
{
	return xmemdup(&(struct backlog){ .limits = limits }, sizeof(struct backlog));
}

static void keep_notes(struct backlog *backlog, const struct record *record)
{
	struct cursor notes = record_body(record, false);

	cursor_skip(&notes, NOTES_HEADER_SIZE);
	for (struct raw_note note; raw_note_take(&notes, &note);)
		if (note_is_lasting(note.kind, note.body))
			buffer_append(&backlog->notes, note.whole.data, note.whole.size);
}

static bool is_orphaned_jit_map(struct raw_note note, struct hash_map *pids)
{
	uint32_t pid = raw_note_jit_pid(note);

	return pid && !hash_map_find(pids, pid, 0);
}

static void prune(struct backlog *backlog)
{
	AUTO_HASH_MAP pids = { 0 };
	AUTO_BUFFER old = backlog->notes;
	struct cursor notes = cursor_over(buffer_bytes(&old), false);

	task_history_prune(&backlog->tasks, &pids);
	backlog->notes = (struct buffer){ 0 };
	for (struct raw_note note; raw_note_take(&notes, &note);)
		if (!is_orphaned_jit_map(note, &pids))
			buffer_append(&backlog->notes, note.whole.data, note.whole.size);
}

static void keep_in_header(struct backlog *backlog, const struct record *record,
			   struct cursor *following)
{
	struct cursor body = record_body(record, backlog->tasks.big_endian);

	buffer_append(&backlog->header, record->at, record->size);
	if (record->type == TYPE_TRACING_DATA) {
		struct bytes data = cursor_bytes(following, cursor_u32(&body));

		buffer_append(&backlog->header, data.data, data.size);
	} else if (record->type == TYPE_ATTR && !backlog->tasks.sample_type) {
		cursor_skip(&body, offsetof(struct perf_event_attr, sample_type));
		backlog->tasks.sample_type = cursor_u64(&body);
	}
}

static void retire(struct backlog *backlog, struct bytes part)
{
	struct cursor records = cursor_over(part, false);
	struct task_history *tasks = &backlog->tasks;

	if (!backlog->first) {
		struct bytes start = cursor_bytes(&records, WRITER_PIPE_HEADER_SIZE);
		struct cursor magic = cursor_over(start, false);

		tasks->big_endian = cursor_u64(&magic) != WRITER_MAGIC;
		buffer_append(&backlog->header, start.data, start.size);
	}
	for (struct record record; record_take(&records, tasks->big_endian, &record);) {
		if (record.type == TYPE_FINISHED_ROUND)
			continue;
		if (record_has_notes(&record))
			keep_notes(backlog, &record);
		else if (record.type >= TYPE_ATTR)
			keep_in_header(backlog, &record, &records);
		else
			task_history_add(tasks, &record);
	}
	if (task_history_has_doubled(tasks))
		prune(backlog);
}

void backlog_add(struct backlog *backlog, struct bytes records, uint64_t arrival_ns, uint64_t tag)
{
	struct backlog_part added = { .arrival_ns = arrival_ns, .tag = tag };
	size_t retired = 0;

	buffer_append(&added.records, records.data, records.size);
	vector_push(&backlog->parts, added);
	backlog->size += records.size;
	for (; retired + 1 < backlog->parts.count; retired++) {
		struct backlog_part *oldest = &backlog->parts.items[retired];

		if (backlog->size <= backlog->limits.size &&
		    arrival_ns - oldest->arrival_ns <= backlog->limits.span_ns)
			break;
		retire(backlog, buffer_bytes(&oldest->records));
		backlog->size -= oldest->records.size;
		backlog->first++;
		buffer_release(&oldest->records);
	}
	backlog->parts.count -= retired;
	memmove(backlog->parts.items, backlog->parts.items + retired,
		backlog->parts.count * sizeof(added));
}

uint64_t backlog_first(const struct backlog *backlog)
{
	return backlog->first;
}

uint64_t backlog_end(const struct backlog *backlog)
{
	return backlog->first + backlog->parts.count;
}

const struct backlog_part *backlog_part(const struct backlog *backlog, uint64_t number)
{
	return &backlog->parts.items[number - backlog->first];
}

void backlog_put_head(const struct backlog *backlog, struct buffer *recording)
{
	CLEANUP(note_writer_release)
	struct note_writer writer = { .records = { recording, backlog->tasks.big_endian } };
	struct cursor notes = cursor_over(buffer_bytes(&backlog->notes), false);

	if (!backlog->first)
		return;
	buffer_append(recording, buffer_string(&backlog->header), backlog->header.size);
	for (struct raw_note note; raw_note_take(&notes, &note);) {
		if (writer.notes.size + note.whole.size > NOTE_MAX_DATA_SIZE)
			note_writer_end_round(&writer);
		buffer_append(&writer.notes, note.whole.data, note.whole.size);
	}
	note_writer_end_round(&writer);
	buffer_append(recording, buffer_string(&backlog->tasks.records),
		      backlog->tasks.records.size);
}

void backlog_destroy(struct backlog *backlog)
{
	if (!backlog)
		return;
	vector_for_each (part, &backlog->parts)
		buffer_release(&part->records);
	vector_release(&backlog->parts);
	buffer_release(&backlog->header);
	buffer_release(&backlog->notes);
	buffer_release(&backlog->tasks.records);
	free(backlog);
}
