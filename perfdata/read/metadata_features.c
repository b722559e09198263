/* Reads the header features of perf and simpleperf. */
#include "base/text.h"
#include "metadata.h"

static const char *keep(struct metadata *metadata, const char *text)
{
	return string_table_get(&metadata->strings, string_table_intern(&metadata->strings, text));
}

/* A length, and that many bytes which end in NULs. */
static const char *take_string(struct cursor *cursor)
{
	struct cursor text = cursor_split(cursor, cursor_u32(cursor));

	return cursor_string(&text);
}

static void read_command_line(struct metadata *metadata, struct cursor *cursor)
{
	AUTO_BUFFER line = { 0 };

	for (uint32_t count = cursor_u32(cursor), i = 0; i < count && !cursor->failed; i++) {
		const char *word = take_string(cursor);

		/* Early versions leave no other sign. */
		if (i == 0 && text_starts_with(path_basename(word), "simpleperf"))
			metadata->info.producer = PRODUCER_SIMPLEPERF;
		buffer_printf(&line, "%s%s", i ? " " : "", word);
	}
	metadata->info.command_line = keep(metadata, buffer_string(&line));
}

static void read_event_descriptions(struct sources *sources, struct cursor *cursor)
{
	uint32_t count = cursor_u32(cursor);
	uint32_t attr_size = cursor_u32(cursor);

	for (uint32_t i = 0; i < count && !cursor->failed; i++) {
		cursor_skip(cursor, attr_size);
		uint32_t id_count = cursor_u32(cursor);
		const char *name = take_string(cursor);
		struct cursor ids = cursor_split(cursor, (uint64_t)id_count * 8);
		uint32_t source = id_count ? sources_find_id(sources, cursor_u64(&ids)) : NO_SOURCE;

		if (source == NO_SOURCE && count == sources->layouts.count)
			source = i;
		if (!cursor->failed)
			sources_set_name(sources, source, name);
	}
}

static void read_meta_info(struct metadata *metadata, struct cursor *cursor)
{
	while (cursor->left) {
		const char *key = cursor_string(cursor);
		const char *value = cursor_string(cursor);

		if (strcmp(key, "simpleperf_version") == 0)
			metadata->info.producer_version = keep(metadata, value);
		else if (strcmp(key, "event_type_info") == 0)
			metadata->simpleperf_event_types = keep(metadata, value);
		else if (strcmp(key, "trace_offcpu") == 0)
			metadata->simpleperf_traces_off_cpu = strcmp(value, "true") == 0;
		else if (strcmp(key, "product_props") == 0)
			metadata->info.device = keep(metadata, value);
	}
}

static const char **string_of_feature(struct recording_info *info, uint64_t feature)
{
	switch (feature) {
	case FEATURE_ID_HOSTNAME:
		return &info->hostname;
	case FEATURE_ID_OS_RELEASE:
		return &info->os_release;
	case FEATURE_ID_VERSION:
		return &info->producer_version;
	case FEATURE_ID_ARCH:
		return &info->machine;
	case FEATURE_ID_CPU_DESCRIPTION:
		return &info->cpu_description;
	default:
		return NULL;
	}
}

bool feature_has_use(uint64_t feature)
{
	return (feature >= FEATURE_ID_TRACING_DATA && feature <= FEATURE_ID_CPU_DESCRIPTION) ||
	       feature == FEATURE_ID_COMMAND_LINE || feature == FEATURE_ID_EVENT_DESCRIPTIONS ||
	       feature == FEATURE_ID_CLOCK_DATA ||
	       (feature >= FEATURE_ID_SIMPLEPERF_FILES &&
		feature <= FEATURE_ID_SIMPLEPERF_PROTOBUF_FILES);
}

static void read_contents(struct metadata *metadata, uint64_t feature, struct bytes contents)
{
	struct recording_info *info = &metadata->info;
	struct cursor cursor = cursor_over(contents, info->big_endian);
	const char **string = string_of_feature(info, feature);

	if (string)
		*string = keep(metadata, take_string(&cursor));
	switch (feature) {
	case FEATURE_ID_TRACING_DATA:
		cursor.failed = !sources_read_formats(&metadata->sources, contents);
		break;
	case FEATURE_ID_ARCH:
		info->arch = arch_from_name(info->machine);
		break;
	case FEATURE_ID_CPU_COUNT:
		info->cpu_count = cursor_u32(&cursor);
		break;
	case FEATURE_ID_COMMAND_LINE:
		read_command_line(metadata, &cursor);
		break;
	case FEATURE_ID_EVENT_DESCRIPTIONS:
		read_event_descriptions(&metadata->sources, &cursor);
		break;
	case FEATURE_ID_CLOCK_DATA:
		cursor_skip(&cursor, 8); /* the version, and which clock */
		info->wall_clock_ns = cursor_u64(&cursor);
		info->sample_clock_ns = cursor_u64(&cursor);
		break;
	case FEATURE_ID_SIMPLEPERF_META_INFO:
		read_meta_info(metadata, &cursor);
		break;
	case FEATURE_ID_BUILD_ID:
		attachments_add(&metadata->attachments, ATTACHMENT_BUILD_IDS, contents);
		break;
	case FEATURE_ID_SIMPLEPERF_FILES:
		attachments_add(&metadata->attachments, ATTACHMENT_SIMPLEPERF_FILES, contents);
		break;
	case FEATURE_ID_SIMPLEPERF_EMBEDDED_LIST:
		attachments_list_embedded_files(&metadata->attachments, contents);
		break;
	case FEATURE_ID_SIMPLEPERF_EMBEDDED_FILES:
		attachments_add(&metadata->attachments, ATTACHMENT_EMBEDDED_FILES, contents);
		break;
	case FEATURE_ID_SIMPLEPERF_PROTOBUF_FILES:
		attachments_add(&metadata->attachments, ATTACHMENT_SIMPLEPERF_PROTOBUF_FILES,
				contents);
		break;
	default:
		break;
	}
	if (cursor.failed)
		metadata->health.damaged_bytes += contents.size;
}

void metadata_read_feature(struct metadata *metadata, uint64_t feature, struct bytes contents)
{
	if (feature >= FEATURE_ID_SIMPLEPERF_FILES && feature <= FEATURE_ID_LAST_OF_SIMPLEPERF)
		metadata->info.producer = PRODUCER_SIMPLEPERF;
	else if (feature > FEATURE_ID_LAST_OF_PERF)
		metadata->health.unknown_features++;
	else if (feature == FEATURE_ID_DIRECTORY)
		metadata->has_data_files = true;
	if (contents.size)
		read_contents(metadata, feature, contents);
}
