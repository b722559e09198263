/* Gives the printer of fields a profile's payloads, and the names of its kernel's functions. */
#include "report/query/sample_fields.h"

static struct traced_payload payload_at(void *context, size_t position)
{
	const struct selected_samples *samples = context;
	const struct profile *profile = samples->profile;
	uint32_t number = samples->selection->samples.items[position];
	struct bytes raw = profile->payloads.items[number];
	const struct event_source *source =
		&profile->info->sources.items[profile->samples.items[number].source];

	return (struct traced_payload){ raw.size ? source->tracepoint : NULL, raw };
}

static const char *find_function(void *context, uint64_t runtime_addr, uint64_t *start_addr)
{
	const struct selected_samples *samples = context;
	const struct mapping *mapping =
		address_space_find(tasks_kernel_space(samples->profile->tasks), runtime_addr);
	const struct symbol *symbol = NULL;
	uint64_t image_vaddr;

	if (mapping && image_offset_to_vaddr(mapping->image, mapping_offset(mapping, runtime_addr),
					     &image_vaddr))
		symbol = image_find_symbol(mapping->image, image_vaddr);
	if (!symbol)
		return NULL;
	*start_addr = runtime_addr - (image_vaddr - symbol->image_vaddr);
	return symbol->name;
}

struct field_printer *sample_fields_printer(const struct selected_samples *samples)
{
	return field_printer_create((struct printing_job){
		samples->selection->samples.count, payload_at, find_function, (void *)samples });
}
