/* Reads the records that are no events, such as attributes and counts of losses. */
#include "metadata.h"

#define EVENT_UPDATE_NAME 2
#define MISC_LOST_TO_FILTER (1 << 15)

void metadata_init(struct metadata *metadata)
{
	struct recording_info *info = &metadata->info;

	info->producer_version = info->command_line = info->device = "";
	info->hostname = info->os_release = info->machine = "";
	info->cpu_description = info->boot_id = "";
	metadata->simpleperf_event_types = "";
	metadata->sources.info = info;
}

void metadata_set_byte_order(struct metadata *metadata, bool big_endian)
{
	metadata->info.big_endian = metadata->attachments.big_endian = big_endian;
}

static struct error *read_attr(struct sources *sources, struct cursor *body)
{
	struct cursor start = *body;

	cursor_skip(&start, 4);
	uint32_t size = cursor_u32(&start);
	struct bytes attr = cursor_bytes(body, MAX(size, PERF_ATTR_SIZE_VER0));

	if (body->failed)
		return NULL;
	TRY(sources_add(sources, attr));
	return sources_add_ids(sources, sources->layouts.count - 1, *body);
}

static void read_event_update(struct sources *sources, struct cursor *body)
{
	uint64_t kind = cursor_u64(body);
	uint32_t source = sources_find_id(sources, cursor_u64(body));

	if (kind == EVENT_UPDATE_NAME)
		sources_set_name(sources, source, cursor_string(body));
}

static struct error *read_event_ids(struct sources *sources, struct cursor *body)
{
	for (uint64_t count = cursor_u64(body); count && !body->failed; count--) {
		uint64_t source = cursor_u64(body);
		struct cursor id = cursor_split(body, 8);

		if (source < sources->layouts.count)
			TRY(sources_add_ids(sources, source, id));
	}
	return NULL;
}

static void count_loss(struct metadata *metadata, uint64_t *account, uint64_t count)
{
	uint64_t before = MAX(metadata->lost_in_rings, metadata->lost_by_counters);

	*account += count;
	metadata->health.lost_samples +=
		MAX(metadata->lost_in_rings, metadata->lost_by_counters) - before;
}

static void read_lost_samples(struct metadata *metadata, const struct record *record,
			      struct cursor *body)
{
	uint64_t count = cursor_u64(body);

	if (record->misc & MISC_LOST_TO_FILTER)
		return;
	/* The kernel's own have a time. Those without are the totals that perf adds. */
	if (sources_order_time(&metadata->sources, record))
		metadata->health.lost_samples += count;
	else
		count_loss(metadata, &metadata->lost_by_counters, count);
}

static void read_kallsyms(struct metadata *metadata, struct cursor *body)
{
	attachments_add(&metadata->attachments, ATTACHMENT_KALLSYMS,
			cursor_bytes(body, cursor_u32(body)));
}

/* simpleperf keeps the formats inside the record. perf puts them after it, and after its padding.
 */
static void read_formats(struct metadata *metadata, struct cursor *body, bool follow_record)
{
	uint32_t size = cursor_u32(body);

	if (follow_record)
		cursor_skip(body, body->left - size);
	if (!sources_read_formats(&metadata->sources, cursor_bytes(body, size)))
		body->failed = true;
}

/* simpleperf cuts a large record into parts that perf can step over. */
static void read_split_part(struct metadata *metadata, struct cursor *body)
{
	if (metadata->split_record.size + body->left > RECORD_MAX_SIZE)
		body->failed = true;
	else
		buffer_append(&metadata->split_record, body->next, body->left);
}

static void read_split_end(struct metadata *metadata)
{
	bool big_endian = metadata->info.big_endian;
	struct cursor whole = cursor_over(buffer_bytes(&metadata->split_record), big_endian);
	struct record record = { 0 };

	if (whole.left >= RECORD_HEADER_SIZE)
		record = record_at(whole.next, big_endian);
	cursor_skip(&whole, RECORD_HEADER_SIZE);
	if (record.type == TYPE_SIMPLEPERF_KALLSYMS)
		read_kallsyms(metadata, &whole);
	else if (record.type == TYPE_TRACING_DATA || record.type == TYPE_SIMPLEPERF_TRACING_DATA)
		read_formats(metadata, &whole, false);
	if (whole.failed)
		metadata->health.damaged_bytes += metadata->split_record.size;
	buffer_release(&metadata->split_record);
}

static void read_feature_record(struct metadata *metadata, struct cursor *body)
{
	uint64_t feature = cursor_u64(body);

	/* An empty one, past the last that its writer knows, ends the list. */
	if (body->left)
		metadata_read_feature(metadata, feature, cursor_bytes(body, body->left));
}

struct error *metadata_read_record(struct metadata *metadata, const struct record *record)
{
	struct recording_health *health = &metadata->health;
	struct cursor body = record_body(record, metadata->info.big_endian);

	switch (record->type) {
	case PERF_RECORD_LOST:
		cursor_skip(&body, 8);
		count_loss(metadata, &metadata->lost_in_rings, cursor_u64(&body));
		break;
	case PERF_RECORD_LOST_SAMPLES:
		read_lost_samples(metadata, record, &body);
		break;
	case PERF_RECORD_THROTTLE:
		health->throttles++;
		break;
	case TYPE_ATTR:
		TRY(read_attr(&metadata->sources, &body));
		break;
	case TYPE_EVENT_TYPE:
		sources_name_by_config(&metadata->sources, body);
		break;
	case TYPE_EVENT_UPDATE:
		read_event_update(&metadata->sources, &body);
		break;
	case TYPE_BUILD_ID:
		attachments_add(&metadata->attachments, ATTACHMENT_BUILD_IDS,
				(struct bytes){ record->at, record->size });
		break;
	case TYPE_TRACING_DATA:
	case TYPE_SIMPLEPERF_TRACING_DATA:
		read_formats(metadata, &body,
			     record->size > record_at(record->at, metadata->info.big_endian).size);
		break;
	case TYPE_AUXTRACE:
		health->hardware_trace_bytes += cursor_u64(&body);
		break;
	case TYPE_FEATURE:
		read_feature_record(metadata, &body);
		break;
	case TYPE_SIMPLEPERF_KALLSYMS:
		read_kallsyms(metadata, &body);
		break;
	case TYPE_SIMPLEPERF_SPLIT:
		read_split_part(metadata, &body);
		break;
	case TYPE_SIMPLEPERF_SPLIT_END:
		read_split_end(metadata);
		break;
	case TYPE_SIMPLEPERF_EVENT_ID:
		TRY(read_event_ids(&metadata->sources, &body));
		break;
	default:
		health->unknown_records += !record_type_is_known(record->type);
	}
	if (body.failed)
		health->damaged_bytes += record->size;
	return NULL;
}

void metadata_release(struct metadata *metadata)
{
	sources_release(&metadata->sources);
	attachments_release(&metadata->attachments);
	string_table_release(&metadata->strings);
	buffer_release(&metadata->split_record);
}
