/* Prints samples as perf script does, or as rows for programs. */
#include "report/view/script_view.h"

#include "base/text.h"
#include "report/query/sample_fields.h"

#define MAX_EVENT_WIDTH 64

enum field {
	FIELD_COMM,
	FIELD_TID,
	FIELD_CPU,
	FIELD_TIME,
	FIELD_PERIOD,
	FIELD_EVENT,
	FIELD_TRACE,
	FIELD_IP,
	FIELD_SYMBOL,
	FIELD_SYMBOL_OFFSET,
	FIELD_DSO,
	/* These are off unless asked for. */
	FIELD_PID,
	FIELD_SRCLINE,
};

static const char *const field_names[] = { "comm",  "tid",   "cpu",    "time", "period",
					   "event", "trace", "ip",     "sym",  "symoff",
					   "dso",   "pid",   "srcline" };

struct error *script_fields_parse(const string_list *words, struct script_style *style)
{
	bool is_change = !words->count || strchr("+-", words->items[0][0]);

	style->added_fields = 0;
	style->removed_fields = is_change ? 0 : UINT32_MAX;
	vector_for_each (word, words) {
		const char *name = *word + strspn(*word, "+-");
		size_t field = 0;

		while (field < ARRAY_SIZE(field_names) && strcmp(field_names[field], name) != 0)
			field++;
		if (field == ARRAY_SIZE(field_names))
			return error_advise(
				error_usage("the field '%s' is not supported", name),
				"Choose from: comm, pid, tid, cpu, time, period, event, trace, ip, sym, symoff, dso, srcline.");
		style->removed_fields |= 1U << field;
		style->added_fields &= ~(1U << field);
		style->added_fields |= (**word != '-') << field;
	}
	return NULL;
}

bool script_style_shows_lines(const struct script_style *style)
{
	return style->added_fields & 1U << FIELD_SRCLINE;
}

struct printer {
	const struct profile *profile;
	struct names *names;
	const struct script_style *style;
	int event_width;
	uint32_t fields; /* of the sample at hand */
	struct buffer text;
};

static bool shows(const struct printer *printer, enum field field)
{
	return printer->fields & 1U << field;
}

static bool source_has_stacks(const struct profile *profile, const struct event_source *source)
{
	return profile->keeps_stacks &&
	       source->attr.sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER);
}

/* A tracepoint always fires at one address, so that shows only as the start of a stack. */
static uint32_t fields_of(const struct printer *printer, const struct event_source *source)
{
	uint32_t usual = (1U << FIELD_PID) - 1;

	if (source_has_fields(source))
		usual &= ~(1U << FIELD_PERIOD);
	if (source_has_fields(source) && !source_has_stacks(printer->profile, source))
		usual &= (1U << FIELD_IP) - 1;
	return (usual & ~printer->style->removed_fields) | printer->style->added_fields;
}

static void append_heading(struct printer *printer, const struct sample *sample, uint64_t time_ns,
			   bool has_stack)
{
	const struct thread *thread = tasks_thread(printer->profile->tasks, sample->thread);
	struct buffer *text = &printer->text;
	uint64_t fraction_ns = time_ns % NS_PER_SECOND;

	if (shows(printer, FIELD_COMM)) {
		buffer_printf(text, "%*s", has_stack ? 0 : MAX(16 - (int)strlen(thread->comm), 0),
			      "");
		text_append_printable(text, thread->comm);
		buffer_append_string(text, " ");
	}
	if (shows(printer, FIELD_PID) && shows(printer, FIELD_TID))
		buffer_printf(text, "%5d/%-5d ", (int)thread->pid, (int)thread->tid);
	else if (shows(printer, FIELD_PID) || shows(printer, FIELD_TID))
		buffer_printf(text, "%5d ",
			      (int)(shows(printer, FIELD_PID) ? thread->pid : thread->tid));
	if (shows(printer, FIELD_CPU) && sample->cpu != EVENT_NO_ID)
		buffer_printf(text, "[%03" PRIu32 "] ", sample->cpu);
	if (shows(printer, FIELD_TIME))
		buffer_printf(text, "%5" PRIu64 ".%0*" PRIu64 ": ", time_ns / NS_PER_SECOND,
			      printer->style->in_nanoseconds ? 9 : 6,
			      printer->style->in_nanoseconds ? fraction_ns : fraction_ns / 1000);
	if (shows(printer, FIELD_PERIOD))
		buffer_printf(text, "%10" PRIu64 " ", sample->weight.period);
	if (shows(printer, FIELD_EVENT)) {
		const char *name = printer->profile->info->sources.items[sample->source].name;

		buffer_printf(text, "%*s", MAX(printer->event_width - (int)strlen(name), 0), "");
		text_append_printable(text, name);
		buffer_append_string(text, ": ");
	}
}

static void append_symbol(struct printer *printer, const struct frame *frame, uint32_t number)
{
	const struct function *function = names_function(printer->names, number);
	uint64_t image_vaddr;

	buffer_append_string(&printer->text, " ");
	text_append_printable(&printer->text, function_is_lone_address(function)
						      ? "[unknown]"
						      : names_display(printer->names, number));
	if (shows(printer, FIELD_SYMBOL_OFFSET) && !function->linked_name &&
	    function->grouping == UNNAMED_BY_FUNCTION)
		buffer_printf(&printer->text, "+0x%" PRIx64,
			      frame_shown_offset(frame) - function->offset);
	if (shows(printer, FIELD_SYMBOL_OFFSET) && function->symbol &&
	    image_offset_to_vaddr(frame->image, frame->offset, &image_vaddr))
		buffer_printf(&printer->text, "+0x%" PRIx64,
			      image_vaddr + (frame_shown_offset(frame) - frame->offset) -
				      function->symbol->image_vaddr);
}

static void append_location(struct printer *printer, const struct frame *frame, uint32_t number,
			    uint64_t address)
{
	const struct location *location = names_location(printer->names, number);
	struct buffer *text = &printer->text;

	buffer_printf(text, "%16" PRIx64, address);
	if (shows(printer, FIELD_SYMBOL))
		append_symbol(printer, frame, location->function);
	if (names_function(printer->names, location->function)->is_inlined) {
		buffer_append_string(text, " (inlined)");
	} else if (shows(printer, FIELD_DSO)) {
		buffer_append_string(text, " (");
		text_append_printable(text, image_kind(frame->image) == IMAGE_KERNEL
						    ? image_short_name(frame->image)
						    : image_device_path(frame->image));
		buffer_append_string(text, ")");
	}
	if (shows(printer, FIELD_SRCLINE) && location->file) {
		buffer_append_string(text, "\n  ");
		text_append_printable(text, path_basename(location->file));
		buffer_printf(text, ":%" PRIu32, location->line);
	}
}

static void append_stack(struct printer *printer, uint32_t stack)
{
	const struct stack_table *table = &printer->profile->table;

	buffer_append_string(&printer->text, "\n");
	for (; !stack_is_root(stack); stack = table->stacks.items[stack].parent) {
		const struct frame *frame = profile_leaf(printer->profile, stack);
		struct location_list locations =
			names_locations_of(printer->names, table->stacks.items[stack].frame);

		for (size_t i = locations.count; i--;) {
			buffer_append_string(&printer->text, "\t");
			append_location(printer, frame, locations.items[i],
					frame_shown_offset(frame));
			buffer_append_string(&printer->text, "\n");
		}
	}
}

void script_view_text(FILE *stream, const struct profile *profile, struct names *names,
		      const struct selection *selection, const struct script_style *style)
{
	struct printer printer = { .profile = profile, .names = names, .style = style };
	struct selected_samples samples = { profile, selection };
	AUTO(field_printer) *traces = sample_fields_printer(&samples);
	bool shows_traces = (~style->removed_fields | style->added_fields) & 1U << FIELD_TRACE;

	vector_for_each (source, &profile->info->sources)
		printer.event_width =
			MAX(printer.event_width, (int)strnlen(source->name, MAX_EVENT_WIDTH));
	for (size_t i = 0; i < selection->samples.count && !ferror(stream); i++) {
		const struct sample *sample = &profile->samples.items[selection->samples.items[i]];
		struct sample_moment moment = profile->moments.items[selection->samples.items[i]];
		uint32_t leaf = profile->table.stacks.items[sample->stack].frame;
		const struct event_source *source = &profile->info->sources.items[sample->source];

		printer.fields = fields_of(&printer, source);
		bool has_stacks = source_has_stacks(profile, source) && shows(&printer, FIELD_IP);

		buffer_truncate(&printer.text, 0);
		append_heading(&printer, sample, moment.time_ns, has_stacks);
		if (shows_traces)
			text_append_printable(&printer.text, field_printer_next(traces));
		if (has_stacks) {
			append_stack(&printer, sample->stack);
		} else if (shows(&printer, FIELD_IP)) {
			buffer_append_string(&printer.text, " ");
			append_location(&printer, profile_leaf(profile, sample->stack),
					names_locations_of(names, leaf).items[0],
					moment.runtime_addr);
		}
		fprintf(stream, "%s\n", buffer_string(&printer.text));
	}
	buffer_release(&printer.text);
}

/* "outermost;…;leaf" */
static void add_stack_cell(struct table *table, const struct profile *profile, struct names *names,
			   uint32_t stack)
{
	AUTO_FREE string_list frames = { 0 };
	AUTO_BUFFER text = { 0 };

	for (; !stack_is_root(stack); stack = profile->table.stacks.items[stack].parent) {
		struct location_list locations =
			names_locations_of(names, profile->table.stacks.items[stack].frame);

		for (size_t i = locations.count; i--;)
			vector_push(
				&frames,
				names_display(names,
					      names_location(names, locations.items[i])->function));
	}
	for (size_t i = frames.count; i--;)
		buffer_printf(&text, "%s%s", frames.items[i], i ? ";" : "");
	table_add_string(table, buffer_string(&text));
}

void script_view_table(struct table *table, const struct profile *profile, struct names *names,
		       const struct selection *selection)
{
	static const char *const numbers[] = { "time_ns", "period", "pid", "tid", "cpu" };
	static const char *const strings[] = { "event",	 "comm",  "address", "dso",
					       "symbol", "stack", "fields" };
	struct selected_samples samples = { profile, selection };
	AUTO(field_printer) *traces = sample_fields_printer(&samples);

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		table_add_column(table, numbers[i], numbers[i], COLUMN_NUMBER);
	for (size_t i = 0; i < ARRAY_SIZE(strings); i++)
		table_add_column(table, strings[i], strings[i], COLUMN_STRING);
	vector_for_each (number, &selection->samples) {
		const struct sample *sample = &profile->samples.items[*number];
		const struct thread *thread = tasks_thread(profile->tasks, sample->thread);
		uint32_t leaf = profile->table.stacks.items[sample->stack].frame;

		table_add_u64(table, profile->moments.items[*number].time_ns);
		table_add_u64(table, sample->weight.period);
		table_add_formatted(table, "%d", (int)thread->pid);
		table_add_formatted(table, "%d", (int)thread->tid);
		table_add_formatted(table, "%d", (int)sample->cpu);
		table_add_string(table, profile->info->sources.items[sample->source].name);
		table_add_string(table, thread->comm);
		table_add_formatted(table, "0x%" PRIx64,
				    profile->moments.items[*number].runtime_addr);
		table_add_string(table,
				 image_short_name(profile_leaf(profile, sample->stack)->image));
		table_add_string(table, names_display(names, names_function_of(names, leaf)));
		add_stack_cell(table, profile, names, sample->stack);
		table_add_string(table, field_printer_next(traces));
	}
}
