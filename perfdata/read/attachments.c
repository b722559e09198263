/* Queues a recording's tables of build-ids and symbols, and turns their entries into events. */
#include "attachments.h"

#include "decode.h"
#include "simpleperf_files.h"

#define MISC_BUILD_ID_HAS_SIZE (1 << 15)

void attachments_add(struct attachments *attachments, enum attachment_kind kind, struct bytes bytes)
{
	if (!bytes.size)
		return;

	void *copy = xmemdup(bytes.data, bytes.size);
	struct cursor rest =
		cursor_over((struct bytes){ copy, bytes.size }, attachments->big_endian);

	vector_push(&attachments->waiting, (struct attachment){ kind, copy, rest });
}

void attachments_list_embedded_files(struct attachments *attachments, struct bytes list)
{
	buffer_truncate(&attachments->embedded_list, 0);
	buffer_append(&attachments->embedded_list, list.data, list.size);
	attachments->unread_embedded =
		cursor_over(buffer_bytes(&attachments->embedded_list), false);
}

static enum decode_result take_build_id(struct cursor *table, bool big_endian, struct event *event)
{
	struct record record;

	if (!record_take(table, big_endian, &record))
		return DECODE_DAMAGED;

	struct cursor body = record_body(&record, big_endian);

	cursor_skip(&body, 4); /* which machine */
	struct bytes id = cursor_bytes(&body, BUILD_ID_MAX_SIZE);
	uint8_t size = cursor_u8(&body);

	cursor_skip(&body, 3);
	if (record.misc & MISC_BUILD_ID_HAS_SIZE)
		id.size = MIN(id.size, size);
	event->kind = EVENT_IDENTITY;
	event->mode = record.misc & PERF_RECORD_MISC_CPUMODE_MASK & 3;
	event->identity.path = cursor_string(&body);
	event->identity.identity.build_id = build_id_from_bytes(id);
	if (body.failed)
		return DECODE_DAMAGED;
	if (record_is_from_guest(&record) || !event->identity.identity.build_id.size)
		return DECODE_NOTHING;
	return DECODE_EVENT;
}

static enum decode_result take_kallsyms(struct cursor *text, struct event *event)
{
	event->kind = EVENT_CONTENTS;
	event->mode = CPU_MODE_KERNEL;
	event->contents.path = "/proc/kallsyms";
	event->contents.contents = cursor_bytes(text, text->left);
	return DECODE_EVENT;
}

static enum decode_result take_event(struct attachments *attachments, struct attachment *attachment,
				     struct event *event)
{
	memset(event, 0, sizeof(*event));
	event->pid = event->tid = event->cpu = EVENT_NO_ID;
	if (attachment->kind == ATTACHMENT_BUILD_IDS)
		return take_build_id(&attachment->rest, attachments->big_endian, event);
	if (attachment->kind == ATTACHMENT_KALLSYMS)
		return take_kallsyms(&attachment->rest, event);
	if (attachment->kind == ATTACHMENT_EMBEDDED_FILES) {
		event->kind = EVENT_CONTENTS;
		return simpleperf_embedded_file_take(&attachments->unread_embedded,
						     &attachment->rest, &attachments->storage,
						     &event->contents)
			       ? DECODE_EVENT
			       : DECODE_DAMAGED;
	}
	event->kind = EVENT_SYMBOLS;
	if (!simpleperf_file_take(&attachment->rest,
				  attachment->kind == ATTACHMENT_SIMPLEPERF_PROTOBUF_FILES,
				  &attachments->storage, &event->symbols))
		return DECODE_DAMAGED;
	return event->symbols.count || event->symbols.has_min_vaddr ? DECODE_EVENT : DECODE_NOTHING;
}

bool attachments_next(struct attachments *attachments, struct recording_health *health,
		      struct event *event)
{
	for (; attachments->current < attachments->waiting.count; attachments->current++) {
		struct attachment *attachment = &attachments->waiting.items[attachments->current];

		for (size_t left; (left = attachment->rest.left);) {
			enum decode_result result = take_event(attachments, attachment, event);

			if (result == DECODE_EVENT)
				return true;
			if (result == DECODE_DAMAGED) {
				health->damaged_bytes += left;
				break;
			}
		}
		free(TAKE(attachment->storage));
	}
	attachments->current = attachments->waiting.count = 0;
	return false;
}

void attachments_release(struct attachments *attachments)
{
	vector_for_each (attachment, &attachments->waiting)
		free(attachment->storage);
	vector_release(&attachments->waiting);
	vector_release(&attachments->storage.symbols);
	arena_release(&attachments->storage.names);
	buffer_release(&attachments->embedded_list);
}
