/*
 * The input is tracing data, and its last bytes are also a payload of each of its tracepoints.
 * libtraceevent does fault in the printer's child, which may leave a crash file. The run goes on.
 */
#include "fuzz.h"
#include "perfdata/trace/printer.h"
#include "perfdata/trace/tracing_data.h"

#define PAYLOAD_SIZE 96

struct samples {
	struct tracing_data formats;
	struct buffer payload;
};

static struct traced_payload payload_at(void *context, size_t position)
{
	struct samples *samples = context;
	const struct tracepoint *tracepoint =
		samples->formats.by_id.entries.items[position].pointer;
	uint16_t id = tracepoint->id;

	memcpy(samples->payload.data, &id, sizeof(id));
	return (struct traced_payload){ tracepoint, buffer_bytes(&samples->payload) };
}

static const char *find_function(void *context UNUSED, uint64_t runtime_addr, uint64_t *start_addr)
{
	*start_addr = runtime_addr & ~UINT64_C(0xff);
	return runtime_addr & 1 ? "function" : NULL;
}

static void read_fields(struct traced_payload payload)
{
	AUTO_FREE void *exact = xmemdup(payload.raw.data, payload.raw.size);
	struct bytes raw = { exact, payload.raw.size };
	AUTO_BUFFER values = { 0 };
	char text[8];

	for (size_t i = 0; i < payload.tracepoint->field_count; i++) {
		const struct tracepoint_field *field = &payload.tracepoint->fields[i];

		field_append(field, raw, &values);
		field_string(field, raw, text, sizeof(text));
		free(tracepoint_kernel_string(payload.tracepoint, field_number(field, raw)));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct samples samples = { 0 };

	if (size < PAYLOAD_SIZE)
		return 0;
	tracing_data_read(&samples.formats, (struct bytes){ data, size });
	buffer_append(&samples.payload, data + size - PAYLOAD_SIZE, PAYLOAD_SIZE);
	size_t count = samples.formats.by_id.entries.count;
	struct field_printer *printer = field_printer_create(
		(struct printing_job){ count, payload_at, find_function, &samples });

	for (size_t i = 0; i < count; i++) {
		read_fields(payload_at(&samples, i));
		field_printer_next(printer);
	}
	field_printer_destroy(printer);
	tracing_data_release(&samples.formats);
	buffer_release(&samples.payload);
	return 0;
}
