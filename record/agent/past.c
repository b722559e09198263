/* Sorts old records into those that last, those that change the census, and those that go. */
#include "past.h"

#include "link.h"
#include "perfdata/wire/raw_notes.h"
#include "ring.h"

/* One note of a process's /tmp/perf-PID.map. */
struct jit_part {
	uint32_t pid;
	size_t size;
	uint8_t note[];
};

static struct cursor notes_of(const struct record_header *record)
{
	struct cursor body = record_body(record);

	cursor_skip(&body, record->type == TOOL_RECORD_NOTES ? NOTES_HEADER_SIZE : body.left);
	return cursor_over((struct bytes){ body.next, body.left }, false);
}

/* The other numbers are totals of losses. */
static bool describes_machine(uint32_t fact)
{
	return fact == FACT_CPU_COUNT || fact == FACT_WALL_CLOCK_NS || fact == FACT_SAMPLE_CLOCK_NS;
}

static void keep_jit_part(struct past *past, uint32_t pid, struct bytes note)
{
	struct jit_part *part = xmalloc(sizeof(*part) + note.size);

	*part = (struct jit_part){ pid, note.size };
	memcpy(part->note, note.data, note.size);
	vector_push(&past->jit_parts, part);
	past->jit_size += sizeof(*part) + note.size;
}

/* Returns whether the note is to be kept as it is. */
static bool take_note(struct past *past, struct raw_note note)
{
	uint32_t number;

	switch (note.kind) {
	case NOTE_KIND_NUMBER_FACT:
		if (describes_machine(number = cursor_u32(&note.body)))
			return true;
		hash_map_get(&past->losses, number, 0)->number = cursor_u64(&note.body);
		return false;
	case NOTE_KIND_TEXT_FACT:
		if (cursor_u32(&note.body) != FACT_TARGET)
			return true;
		census_set_target(&past->census, cursor_string(&note.body));
		return false;
	case NOTE_KIND_CONTENTS:
		if (!(number = raw_note_jit_pid(note)))
			return true;
		keep_jit_part(past, number, note.whole);
		return false;
	default:
		return note.kind == NOTE_KIND_SOURCE_NAME || note.kind == NOTE_KIND_IDENTITY ||
		       note.kind == NOTE_KIND_KERNEL_SYMBOLS;
	}
}

void past_add(struct past *past, struct bytes records)
{
	records_for_each (record, records) {
		struct cursor notes = notes_of(record);

		for (struct raw_note note; raw_note_take(&notes, &note);)
			if (take_note(past, note))
				buffer_append(&past->notes, note.whole.data, note.whole.size);
		if (record->type == TOOL_RECORD_BUILD_ID)
			buffer_append(&past->build_ids, record, record->size);
		census_add(&past->census, record);
	}
}

/* A later line overrides an earlier one. So without the oldest, no name can be wrong. */
void past_advance(struct past *past, uint64_t time_ns, size_t jit_limit)
{
	size_t kept = 0;

	census_advance(&past->census, time_ns);
	vector_for_each (item, &past->jit_parts) {
		struct jit_part *part = *item;
		bool is_needed = census_has_process(&past->census, part->pid);

		if (is_needed && past->jit_size <= jit_limit) {
			past->jit_parts.items[kept++] = part;
			continue;
		}
		past->lacks_jit_names |= is_needed;
		past->jit_size -= sizeof(*part) + part->size;
		free(part);
	}
	past->jit_parts.count = kept;
}

size_t past_size(const struct past *past)
{
	return past->census.size + past->notes.size + past->build_ids.size + past->jit_size;
}

static void put_notes(struct records *records, struct bytes notes)
{
	struct cursor rest = cursor_over(notes, false);

	for (struct raw_note note; raw_note_take(&rest, &note);)
		note_copy(&records->notes, note.kind,
			  (struct bytes){ note.body.next, note.body.left });
	records_flush(records);
	link_has_room(UINT64_MAX);
}

void past_put(struct past *past, struct records *records)
{
	buffer_append(&records->untimed, buffer_string(&past->build_ids), past->build_ids.size);
	put_notes(records, buffer_bytes(&past->notes));
	vector_for_each (part, &past->jit_parts)
		put_notes(records, (struct bytes){ (*part)->note, (*part)->size });
	census_put(&past->census, records);
}

static void overwrite(const uint8_t *place, uint64_t number, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((uint8_t *)place)[i] = number >> 8 * i;
}

void past_discount_losses(struct past *past, struct buffer *records)
{
	records_for_each (record, buffer_bytes(records)) {
		struct cursor notes = notes_of(record);
		struct bytes all = { notes.next, notes.left };

		for (struct raw_note note; raw_note_take(&notes, &note);) {
			const struct hash_entry *earlier =
				note.kind == NOTE_KIND_NUMBER_FACT
					? hash_map_find(&past->losses, cursor_u32(&note.body), 0)
					: NULL;
			const uint8_t *total = note.body.next;

			if (!earlier)
				continue;
			overwrite(total, cursor_u64(&note.body) - earlier->number,
				  sizeof(uint64_t));
			overwrite(all.data - sizeof(uint32_t), checksum_of(all), sizeof(uint32_t));
		}
	}
}

void past_release(struct past *past)
{
	census_release(&past->census);
	buffer_release(&past->notes);
	buffer_release(&past->build_ids);
	vector_for_each (part, &past->jit_parts)
		free(*part);
	vector_release(&past->jit_parts);
	hash_map_release(&past->losses);
}
