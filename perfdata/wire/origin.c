/* Writes a recording's origin as a feature for perf, and as notes for perfrig. */
#include "perfdata/wire/origin.h"

#include "base/text.h"
#include "perfdata/wire/notes_writer.h"

void origin_append_command_line(const struct recording_origin *origin, struct buffer *line)
{
	for (size_t i = 0; i < origin->word_count; i++) {
		buffer_append_string(line, i ? " " : "");
		text_append_shell_word(line, origin->words[i]);
	}
}

void origin_append_records(const struct recording_origin *origin, struct bytes header,
			   struct buffer *records)
{
	struct cursor magic = cursor_over(header, false);
	struct field_writer out = { records, cursor_u64(&magic) != WRITER_MAGIC };
	CLEANUP(note_writer_release) struct note_writer notes = { .records = out };
	AUTO_BUFFER line = { 0 };
	size_t start = put_feature_start(out, WRITTEN_COMMAND_LINE);

	put_u32(out, origin->word_count);
	for (size_t i = 0; i < origin->word_count; i++)
		put_sized_string(out, origin->words[i]);
	put_record_end(out, start);
	origin_append_command_line(origin, &line);
	note_text_fact(&notes, FACT_PRODUCER_VERSION, PERFRIG_VERSION);
	note_text_fact(&notes, FACT_COMMAND_LINE, buffer_string(&line));
	if (origin->device)
		note_text_fact(&notes, FACT_DEVICE, origin->device);
	if (origin->programs)
		note_text_fact(&notes, FACT_PROGRAMS, origin->programs);
	note_writer_end_round(&notes);
}
