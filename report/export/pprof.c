#include "report/export/pprof.h"

#include "base/hash_map.h"
#include "base/string_table.h"
#include "base/text.h"
#include "pprof_stream.h"
#include "report/query/measure.h"

/*
 * Processes load one file at different addresses, and their frames are merged by file offset. So
 * each file gets a range of its own. All have one size, since pprof merges only such mappings.
 */
#define FILE_RANGE_SIZE (UINT64_C(1) << 32)
#define FILE_RANGE_STRIDE (2 * FILE_RANGE_SIZE)

struct used_image {
	struct image *image;
	uint64_t lowest_offset, highest_offset;
	uint64_t period; /* of the samples that have it in their stack, once for each frame */
	bool has_functions, has_lines;
	uint64_t id, address_bias;
};

struct exporter {
	const struct profile *profile;
	struct names *names;
	struct pprof_stream *stream;
	struct string_table strings;
	struct buffer scratch;
	uint32_t *location_ids;	   /* by frame */
	VECTOR(uint32_t) frames;   /* by location id, less one */
	struct used_image *images; /* by image index */
	struct hash_map function_ids;
};

/* Protobuf wants UTF-8, and pprof prints its strings on terminals as they are. */
static int64_t intern(struct exporter *out, const char *text)
{
	buffer_truncate(&out->scratch, 0);
	text_append_printable(&out->scratch, text);
	return string_table_intern(&out->strings, buffer_string(&out->scratch));
}

static Pprof__ValueType value_type(struct exporter *out, const char *type, const char *unit)
{
	Pprof__ValueType value = PPROF__VALUE_TYPE__INIT;

	value.type = intern(out, type);
	value.unit = intern(out, unit);
	return value;
}

static void put_header(struct exporter *out, const struct selection *selection)
{
	static const char *const time_types[] = { [MEASURE_CPU_TIME] = "cpu",
						  [MEASURE_WAITING_TIME] = "off_cpu",
						  [MEASURE_WALL_TIME] = "wall" };
	const struct recording_info *info = out->profile->info;
	const struct timeline *timeline = &out->profile->timeline;
	struct measure measure = measure_of_selection(out->profile, selection);
	Pprof__ValueType count = value_type(out, "samples", "count");
	Pprof__ValueType amount =
		measure.kind == MEASURE_EVENTS
			? value_type(out, measure.event, "count")
			: value_type(out, time_types[measure.kind], "nanoseconds");
	Pprof__Profile header = PPROF__PROFILE__INIT;
	const char *facts[][2] = { { "event", measure.event },
				   { "host", info->hostname },
				   { "machine", info->machine },
				   { "kernel", info->os_release } };

	header.period_type = &amount;
	header.period = selection->whole.period / MAX(selection->whole.samples, 1);
	header.duration_nanos = timeline->end_ns - timeline->start_ns;
	header.time_nanos = info->wall_clock_ns;
	if (info->wall_clock_ns && timeline->start_ns)
		header.time_nanos =
			info->wall_clock_ns - info->sample_clock_ns + timeline->start_ns;
	pprof_stream_put(out->stream, &header);
	pprof_stream_add(out->stream, sample_type, &count);
	pprof_stream_add(out->stream, sample_type, &amount);
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++) {
		AUTO_FREE char *comment = xasprintf("%s: %s", facts[i][0], facts[i][1]);

		if (*facts[i][1])
			pprof_stream_add(out->stream, comment, intern(out, comment));
	}
}

static uint64_t use_frame(struct exporter *out, uint32_t number, uint64_t period)
{
	const struct frame *frame = &out->profile->table.frames.items[number];
	struct used_image *used = &out->images[image_index(frame->image)];

	if (!used->image)
		*used = (struct used_image){ .image = frame->image, .lowest_offset = UINT64_MAX };
	used->period += period;
	if (!out->location_ids[number]) {
		used->lowest_offset = MIN(used->lowest_offset, frame->offset);
		used->highest_offset = MAX(used->highest_offset, frame->offset);
		vector_push(&out->frames, number);
		out->location_ids[number] = out->frames.count;
	}
	return out->location_ids[number];
}

static Pprof__Label label(struct exporter *out, const char *key, const char *text, int64_t number)
{
	Pprof__Label result = PPROF__LABEL__INIT;

	result.key = intern(out, key);
	result.str = intern(out, text);
	result.num = number;
	return result;
}

static void put_sample(struct exporter *out, const struct sample *merged)
{
	const struct stack_table *table = &out->profile->table;
	const struct thread *thread = tasks_thread(out->profile->tasks, merged->thread);
	AUTO_VECTOR(uint64_t) locations = { 0 };
	Pprof__Sample sample = PPROF__SAMPLE__INIT;
	uint32_t stack = merged->stack, flags = 0;

	for (; !stack_is_root(stack); stack = table->stacks.items[stack].parent) {
		uint32_t frame = table->stacks.items[stack].frame;

		flags |= table->frames.items[frame].flags;
		vector_push(&locations, use_frame(out, frame, merged->weight.period));
	}
	const char *trust = flags & FRAME_GUESSED     ? "guessed"
			    : stack == STACK_COMPLETE ? "complete"
						      : "cut";
	Pprof__Label comm = label(out, "comm", thread->comm, 0);
	Pprof__Label pid = label(out, "pid", "", (int32_t)thread->pid);
	Pprof__Label tid = label(out, "tid", "", (int32_t)thread->tid);
	Pprof__Label ending = label(out, "stack", trust, 0);
	Pprof__Label *labels[] = { &comm, &pid, &tid, &ending };
	int64_t values[] = { (int64_t)merged->weight.samples, (int64_t)merged->weight.period };

	sample.location_id = locations.items;
	sample.n_location_id = locations.count;
	sample.value = values;
	sample.n_value = ARRAY_SIZE(values);
	sample.label = labels;
	sample.n_label = ARRAY_SIZE(labels) - !profile_has_stacks(out->profile);
	pprof_stream_add(out->stream, sample, &sample);
}

/* A profile that kept times or CPUs has many samples for one thread and stack. */
static void put_samples(struct exporter *out, const struct selection *selection)
{
	AUTO_VECTOR(struct sample) merged = { 0 };
	AUTO_HASH_MAP positions = { 0 };

	vector_reserve(&merged, 1);
	vector_for_each (number, &selection->samples) {
		const struct sample *sample = &out->profile->samples.items[*number];
		struct hash_entry *entry = hash_map_get(&positions, sample->thread, sample->stack);

		if (entry->number) {
			weight_add(&merged.items[entry->number - 1].weight, sample->weight);
		} else {
			vector_push(&merged, *sample);
			entry->number = merged.count;
		}
	}
	vector_for_each (sample, &merged)
		put_sample(out, sample);
}

/* pprof takes the first mapping for the main program. */
static int compare_images(const void *left, const void *right)
{
	const struct used_image *a = *(struct used_image *const *)left;
	const struct used_image *b = *(struct used_image *const *)right;

	return a->period != b->period ? COMPARE(b->period, a->period) : COMPARE(a, b);
}

static void survey_names(struct exporter *out)
{
	vector_for_each (frame, &out->frames) {
		struct location_list list = names_locations_of(out->names, *frame);
		const struct location *location = names_location(out->names, list.items[0]);
		const struct function *function = names_function(out->names, location->function);
		struct used_image *used = &out->images[image_index(function->image)];

		used->has_functions |= function->linked_name != NULL;
		used->has_lines |= location->file != NULL;
	}
}

static void put_mapping(struct exporter *out, struct used_image *used)
{
	enum image_kind kind = image_kind(used->image);
	const char *path = image_device_path(used->image);
	Pprof__Mapping mapping = PPROF__MAPPING__INIT;

	mapping.id = used->id;
	if ((kind == IMAGE_FILE || kind == IMAGE_VDSO) && used->highest_offset < FILE_RANGE_SIZE) {
		mapping.memory_start = used->address_bias = used->id * FILE_RANGE_STRIDE;
		mapping.memory_limit = mapping.memory_start + FILE_RANGE_SIZE;
	} else {
		mapping.memory_start = used->lowest_offset;
		mapping.memory_limit = MAX(used->highest_offset, used->highest_offset + 1);
		mapping.file_offset = kind == IMAGE_FILE ? used->lowest_offset : 0;
	}
	mapping.filename = intern(out, *path ? path : image_short_name(used->image));
	mapping.build_id = intern(out, build_id_format(image_recorded_id(used->image)).hex);
	mapping.has_functions = used->has_functions;
	mapping.has_filenames = mapping.has_line_numbers = used->has_lines;
	mapping.has_inline_frames = used->has_lines;
	pprof_stream_add(out->stream, mapping, &mapping);
}

static void put_mappings(struct exporter *out)
{
	AUTO_VECTOR(struct used_image *) order = { 0 };

	survey_names(out);
	for (size_t i = 0; i < image_set_count(out->profile->images); i++)
		if (out->images[i].image && image_kind(out->images[i].image) != IMAGE_UNKNOWN)
			vector_push(&order, &out->images[i]);
	vector_sort(&order, compare_images);
	for (size_t i = 0; i < order.count; i++) {
		order.items[i]->id = i + 1;
		put_mapping(out, order.items[i]);
	}
}

/* A line has no file of its own, so a function comes once for each file that its code is in. */
static uint64_t use_function(struct exporter *out, struct location location)
{
	struct hash_entry *entry =
		hash_map_get(&out->function_ids, location.function, (uintptr_t)location.file);
	Pprof__Function function = PPROF__FUNCTION__INIT;

	if (entry->number)
		return entry->number;
	function.id = entry->number = out->function_ids.entries.count;
	function.name = intern(out, names_display(out->names, location.function));
	function.system_name =
		intern(out, names_function(out->names, location.function)->linked_name ?: "");
	function.filename = intern(out, location.file ?: "");
	pprof_stream_add(out->stream, function, &function);
	return function.id;
}

/* A lone address gets no line, and pprof shows its library. */
static void put_location(struct exporter *out, uint32_t number)
{
	const struct frame *frame = &out->profile->table.frames.items[number];
	const struct used_image *used = &out->images[image_index(frame->image)];
	struct location_list list = names_locations_of(out->names, number);
	AUTO_FREE Pprof__Line *lines = xcalloc(list.count, sizeof(*lines));
	AUTO_FREE Pprof__Line **listed = xcalloc(list.count, sizeof(*listed));
	Pprof__Location location = PPROF__LOCATION__INIT;

	location.id = out->location_ids[number];
	location.mapping_id = used->id;
	location.address = used->address_bias + frame->offset;
	location.line = listed;
	for (size_t i = list.count; i--;) {
		struct location source = *names_location(out->names, list.items[i]);

		if (list.count == 1 &&
		    function_is_lone_address(names_function(out->names, source.function)))
			break;
		pprof__line__init(&lines[i]);
		lines[i].function_id = use_function(out, source);
		lines[i].line = source.line;
		listed[location.n_line++] = &lines[i];
	}
	pprof_stream_add(out->stream, location, &location);
}

struct error *pprof_export(FILE *file, const struct profile *profile, struct names *names,
			   const struct selection *selection)
{
	AUTO(pprof_stream) *stream = NULL;

	TRY(pprof_stream_open(file, &stream));
	AUTO_FREE uint32_t *location_ids = xcalloc(profile->table.frames.count, sizeof(uint32_t));
	AUTO_FREE struct used_image *images =
		xcalloc(image_set_count(profile->images), sizeof(*images));
	struct exporter out = { .profile = profile,
				.names = names,
				.stream = stream,
				.location_ids = location_ids,
				.images = images };

	intern(&out, "");
	put_header(&out, selection);
	put_samples(&out, selection);
	put_mappings(&out);
	vector_for_each (frame, &out.frames)
		put_location(&out, *frame);
	vector_for_each (text, &out.strings.strings)
		pprof_stream_add(stream, string_table, (char *)*text);
	pprof_stream_finish(stream);
	string_table_release(&out.strings);
	buffer_release(&out.scratch);
	vector_release(&out.frames);
	hash_map_release(&out.function_ids);
	return NULL;
}
