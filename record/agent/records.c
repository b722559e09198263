/* Gathers records and notes, and cuts them into frames. */
#include "records.h"

#include "event_plan.h"
#include "link.h"

enum {
	FRAME_SIZE = 64 << 10
};

void records_init(struct records *records, bool has_ids)
{
	*records = (struct records){ .notes.records = fields_native(&records->untimed),
				     .has_ids = has_ids };
}

void records_end(struct records *records, size_t start, const struct origin *origin)
{
	struct field_writer out = fields_native(&records->timed);

	put_u32(out, origin->pid);
	put_u32(out, origin->tid);
	put_u64(out, origin->time_ns);
	if (records->has_ids)
		put_u64(out, source_id(LEAD_EVENT));
	put_u32(out, origin->cpu);
	put_u32(out, 0);
	put_record_end(out, start);
}

void records_add_build_id(struct records *records, uint16_t mode, const char *path,
			  const struct build_id *id)
{
	struct field_writer out = fields_native(&records->untimed);

	if (!id->size)
		return;
	size_t start = put_record_start(out, TOOL_RECORD_BUILD_ID, mode | MISC_BUILD_ID_SIZE);

	put_u32(out, EVENT_NO_ID); /* the host, as opposed to a virtual machine */
	buffer_append(out.buffer, id->bytes, sizeof(id->bytes));
	put_u32(fields_little_endian(out.buffer), id->size);
	put_string(out, path);
	put_record_end(out, start);
}

static void send_whole_records(struct buffer *buffer)
{
	for (size_t start = 0, end = 0; start < buffer->size; start = end) {
		while (end < buffer->size && end - start < FRAME_SIZE)
			end += ((struct record_header *)(buffer->data + end))->size;
		link_send(FRAME_RECORDS,
			  (struct bytes){ (uint8_t *)buffer->data + start, end - start });
	}
	buffer_truncate(buffer, 0);
}

static void send_packed(struct packer *packer)
{
	if (packer->payload.size)
		link_send(FRAME_PACKED_RECORDS, buffer_bytes(&packer->payload));
	packer_start_frame(packer);
}

void records_add_sample(struct records *records, const struct record_header *sample, uint32_t tid,
			uint64_t runtime_addr)
{
	if (records->timed.size > PACKING_MAX_PLAIN_SIZE)
		records_send(records);
	packer_add_plain(&records->packer, buffer_bytes(&records->timed));
	buffer_truncate(&records->timed, 0);
	packer_add_sample(&records->packer, (struct bytes){ (const uint8_t *)sample, sample->size },
			  tid, runtime_addr);
	if (packer_is_full(&records->packer))
		send_packed(&records->packer);
}

void records_start_round(struct records *records)
{
	note_writer_end_round(&records->notes);
	send_whole_records(&records->untimed);
	records_send(records);
}

void records_send(struct records *records)
{
	send_packed(&records->packer);
	send_whole_records(&records->timed);
}

void records_release(struct records *records)
{
	packer_release(&records->packer);
	buffer_release(&records->timed);
	buffer_release(&records->untimed);
	note_writer_release(&records->notes);
}
