/* Reads the user's filters, and selects the samples that pass them. */
#include "report/query/filter.h"

#include "base/text.h"
#include "perfdata/comm.h"

#define MILLION 1000000

static struct error *parse_ranges(const char *flag, const string_list *words, range_list *ranges)
{
	vector_for_each (word, words) {
		AUTO_FREE char *copy = xstrdup(*word);
		char *last = copy;
		const char *first = strsep(&last, "-");
		struct number_range range;

		if (!text_to_u64(first, 10, &range.first) ||
		    !text_to_u64(last ? last : first, 10, &range.last) || range.first > range.last)
			return error_usage("%s needs numbers or ranges such as 0-3, not '%s'", flag,
					   *word);
		vector_push(ranges, range);
	}
	return NULL;
}

/* A double cannot hold nanoseconds since boot, so the two parts are read apart. */
static bool parse_seconds(char *text, uint64_t if_empty, uint64_t *time_ns)
{
	char *fraction = text, digits[] = "000000000";
	const char *whole = strsep(&fraction, ".");
	uint64_t seconds, nanoseconds;

	*time_ns = if_empty;
	if (!*whole && !fraction)
		return true;
	if (fraction)
		memcpy(digits, fraction, strnlen(fraction, strlen(digits)));
	return text_to_u64(whole, 10, &seconds) && text_to_u64(digits, 10, &nanoseconds) &&
	       !__builtin_mul_overflow(seconds, NS_PER_SECOND, time_ns) &&
	       !__builtin_add_overflow(*time_ns, nanoseconds, time_ns);
}

static bool parse_percent(char *text, uint64_t *millionths)
{
	double percent;

	if (!text_ends_with(text, "%"))
		return false;
	text[strlen(text) - 1] = '\0';
	if (!text_to_double(text, &percent) || percent > 100)
		return false;
	*millionths = (uint64_t)(percent * MILLION / 100);
	return true;
}

/* "10%-20%", or "10%/2" for the second tenth. */
static bool parse_fraction_range(char *text, struct number_range *range)
{
	bool is_span = strchr(text, '-');
	char *first = strsep(&text, "-/");
	uint64_t slice = 1;

	if (!parse_percent(first, &range->first))
		return false;
	if (is_span)
		return parse_percent(text, &range->last);
	if (text && (!text_to_u64(text, 10, &slice) || !slice || slice > MILLION))
		return false;
	*range = (struct number_range){ range->first * (slice - 1), range->first * slice };
	return range->last <= MILLION;
}

static bool parse_time_range(char *text, struct number_range *range)
{
	char *start = strsep(&text, ",");

	range->last = UINT64_MAX;
	return parse_seconds(start, 0, &range->first) &&
	       (!text || parse_seconds(text, UINT64_MAX, &range->last));
}

static struct error *parse_time(struct filter *filter)
{
	AUTO_FREE char *copy = xstrdup(filter->time);
	bool is_percent = strchr(copy, '%');

	for (char *rest = copy, *word; (word = strsep(&rest, is_percent ? "," : " "));) {
		struct number_range range;

		if (!(is_percent ? parse_fraction_range : parse_time_range)(word, &range) ||
		    range.first > range.last)
			return error_advise(
				error_usage("--time cannot be '%s'", filter->time),
				"Give START,STOP in seconds as `perfrig script` prints them, or a part such as 10%%-20%%.");
		range_list *ranges = is_percent ? &filter->fraction_ranges : &filter->time_ranges;
		vector_push(ranges, range);
	}
	return NULL;
}

struct error *filter_prepare(struct filter *filter, struct profile_options *options)
{
	TRY(parse_ranges("--pid", &filter->pids, &filter->pid_ranges));
	TRY(parse_ranges("--tid", &filter->tids, &filter->tid_ranges));
	TRY(parse_ranges("--cpu", &filter->cpus, &filter->cpu_ranges));
	options->keep_cpus |= filter->cpus.count > 0;
	options->keep_timeline |= filter->markers.count > 0;
	options->keep_times |= filter->time || filter->markers.count;
	return filter->time ? parse_time(filter) : NULL;
}

static bool lists(const string_list *list, const char *text)
{
	vector_for_each (item, list)
		if (strcmp(*item, text) == 0)
			return true;
	return false;
}

static bool covers(const range_list *ranges, uint64_t number)
{
	vector_for_each (range, ranges)
		if (range->first <= number && number <= range->last)
			return true;
	return !ranges->count;
}

/* "cycles" also means "cycles:u". */
static bool names_source(const char *typed, const struct event_source *source)
{
	const char *rest = text_after(source->name, typed);

	return rest && (!*rest || *rest == ':');
}

bool filter_wants_source(const struct filter *filter, const struct event_source *source)
{
	vector_for_each (event, &filter->events)
		if (names_source(*event, source))
			return true;
	return !filter->events.count;
}

static struct error *check_events(const struct filter *filter, const struct recording_info *info)
{
	vector_for_each (event, &filter->events) {
		AUTO_BUFFER known = { 0 };
		bool is_known = false;

		vector_for_each (source, &info->sources) {
			is_known |= names_source(*event, source);
			buffer_printf(&known, "%s%s", known.size ? ", " : "", source->name);
		}
		if (!is_known)
			return error_advise(error_new("the recording has no event '%s'", *event),
					    "It has: %s.", buffer_string(&known));
	}
	return NULL;
}

struct error *filter_check(const struct filter *filter, const struct profile *profile)
{
	vector_for_each (name, &filter->markers) {
		bool is_known = false;

		vector_for_each (marker, &profile->timeline.markers)
			is_known |= strcmp(marker->name, *name) == 0;
		if (!is_known)
			return error_advise(error_new("the recording has no marker '%s'", *name),
					    "`perfrig markers` lists those that it has.");
	}
	return check_events(filter, profile->info);
}

bool filter_wants_cpu(const struct filter *filter, uint32_t cpu)
{
	return covers(&filter->cpu_ranges, cpu);
}

bool filter_wants_marker(const struct filter *filter, const struct marker *marker)
{
	return (!filter->markers.count || lists(&filter->markers, marker->name)) &&
	       (double)marker->duration_ns >= filter->marker_min_ms * NS_PER_MS;
}

static int compare_ranges(const void *left, const void *right)
{
	return COMPARE(((const struct number_range *)left)->first,
		       ((const struct number_range *)right)->first);
}

static uint64_t time_at_fraction(const struct profile *profile, uint64_t millionths)
{
	uint64_t length_ns = profile->last_ns - profile->first_ns;

	return profile->first_ns + length_ns / MILLION * millionths +
	       length_ns % MILLION * millionths / MILLION;
}

static struct time_set typed_times(const struct filter *filter, const struct profile *profile)
{
	AUTO_FREE range_list ranges = { 0 };
	struct time_set times = { 0 };

	vector_for_each (range, &filter->time_ranges)
		vector_push(&ranges, *range);
	vector_for_each (range, &filter->fraction_ranges)
		vector_push(&ranges,
			    (struct number_range){ time_at_fraction(profile, range->first),
						   time_at_fraction(profile, range->last) });
	if (!ranges.count)
		vector_push(&ranges, (struct number_range){ 0, UINT64_MAX });
	vector_sort(&ranges, compare_ranges);
	vector_for_each (range, &ranges)
		time_set_add(&times, range->first, range->last);
	return times;
}

struct time_set filter_times(const struct filter *filter, const struct profile *profile)
{
	struct time_set times = typed_times(filter, profile);
	AUTO_TIME_SET marked = { 0 };

	if (!filter->markers.count)
		return times;
	vector_for_each (marker, &profile->timeline.markers)
		if (marker->is_interval && filter_wants_marker(filter, marker))
			time_set_add(&marked, marker->time_ns,
				     marker->time_ns + marker->duration_ns);
	time_set_intersect(&times, &marked);
	return times;
}

static bool looks_at_time(const struct filter *filter)
{
	return filter->time || filter->markers.count;
}

static uint64_t overlap_of_wait(const struct time_set *times, const struct profile *profile,
				size_t number)
{
	uint64_t start_ns = profile->moments.items[number].time_ns;

	return time_set_overlap(times, start_ns,
				start_ns + profile->samples.items[number].weight.period);
}

void filter_clip_waits(const struct filter *filter, struct profile *profile)
{
	if (!looks_at_time(filter))
		return;
	AUTO_TIME_SET times = filter_times(filter, profile);

	for (size_t i = 0; i < profile->moments.count; i++) {
		struct sample_moment *moment = &profile->moments.items[i];
		uint64_t inside_ns = moment->is_wait ? overlap_of_wait(&times, profile, i) : 0;

		if (!inside_ns)
			continue;
		moment->time_ns = time_set_next(&times, moment->time_ns);
		profile->samples.items[i].weight.period = inside_ns;
	}
}

static bool wants_time(const struct time_set *times, const struct profile *profile, size_t number)
{
	const struct sample_moment *moment = &profile->moments.items[number];

	return moment->is_wait ? overlap_of_wait(times, profile, number) > 0
			       : time_set_holds(times, moment->time_ns);
}

bool filter_looks_at_code(const struct filter *filter)
{
	return filter->dsos.count || filter->symbols.count || filter->symbol_part ||
	       filter->named_only;
}

bool filter_wants_function(const struct filter *filter, struct names *names, uint32_t number)
{
	const struct function *function = names_function(names, number);

	if (filter->named_only && !function->linked_name)
		return false;
	if (filter->dsos.count && !lists(&filter->dsos, image_short_name(function->image)) &&
	    !lists(&filter->dsos, image_device_path(function->image)))
		return false;
	if (filter->symbols.count && !lists(&filter->symbols, names_display(names, number)) &&
	    !(function->linked_name && lists(&filter->symbols, function->linked_name)))
		return false;
	return !filter->symbol_part || strstr(names_display(names, number), filter->symbol_part);
}

/* An app's first thread has its whole name, and the threads that inherit the name have its end. */
static bool lists_comm(const string_list *names, const char *comm)
{
	vector_for_each (name, names)
		if (comm_stands_for(comm, *name) || comm_is_end_of_app(*name, comm))
			return true;
	return false;
}

bool filter_wants_thread(const struct filter *filter, const struct thread *thread)
{
	return (!filter->comms.count || lists_comm(&filter->comms, thread->comm)) &&
	       covers(&filter->pid_ranges, thread->pid) && covers(&filter->tid_ranges, thread->tid);
}

static bool wants_frame(const struct filter *filter, struct names *names, uint32_t frame)
{
	struct location_list locations = names_locations_of(names, frame);

	for (size_t i = 0; i < locations.count; i++)
		if (filter_wants_function(filter, names,
					  names_location(names, locations.items[i])->function))
			return true;
	return false;
}

/* For each stack, whether any function on it passes the filter. */
static bool *find_wanted_stacks(const struct filter *filter, const struct stack_table *table,
				struct names *names)
{
	AUTO_FREE bool *is_wanted_frame = xcalloc(table->frames.count, sizeof(bool));
	bool *is_wanted = xcalloc(table->stacks.count, sizeof(bool));

	for (uint32_t frame = 0; frame < table->frames.count; frame++)
		is_wanted_frame[frame] = wants_frame(filter, names, frame);
	for (size_t i = STACK_END_COUNT; i < table->stacks.count; i++)
		is_wanted[i] = is_wanted[table->stacks.items[i].parent] ||
			       is_wanted_frame[table->stacks.items[i].frame];
	return is_wanted;
}

struct selection filter_select(const struct filter *filter, const struct profile *profile,
			       struct names *names, uint32_t source, enum selection_scope scope)
{
	AUTO_TIME_SET times = filter_times(filter, profile);
	AUTO_FREE bool *is_wanted_thread =
		xcalloc(tasks_thread_count(profile->tasks), sizeof(bool));
	/* A sample that counts for a caller's row must count for the whole too. */
	AUTO_FREE bool *is_wanted_stack =
		scope == SELECT_ALL_CODE && filter->is_relative && filter_looks_at_code(filter)
			? find_wanted_stacks(filter, &profile->table, names)
			: NULL;
	struct selection selection = { 0 };

	for (size_t i = 0; i < tasks_thread_count(profile->tasks); i++)
		is_wanted_thread[i] = filter_wants_thread(filter, tasks_thread(profile->tasks, i));
	vector_reserve(&selection.samples, profile->samples.count);
	for (size_t i = 0; i < profile->samples.count; i++) {
		const struct sample *sample = &profile->samples.items[i];

		if (source == ALL_SOURCES
			    ? !filter_wants_source(filter,
						   &profile->info->sources.items[sample->source])
			    : sample->source != source)
			continue;
		/* As in perf, other times and CPUs never count towards the whole. */
		if (!filter_wants_cpu(filter, sample->cpu) ||
		    (looks_at_time(filter) && !wants_time(&times, profile, i)))
			continue;
		bool has_thread = is_wanted_thread[sample->thread];
		bool has_leaf =
			has_thread &&
			(!filter_looks_at_code(filter) ||
			 filter_wants_function(
				 filter, names,
				 names_function_of(
					 names, profile->table.stacks.items[sample->stack].frame)));

		if (scope == SELECT_BY_LEAF ? has_leaf : has_thread)
			vector_push(&selection.samples, i);
		if (has_leaf || !filter->is_relative ||
		    (has_thread && is_wanted_stack && is_wanted_stack[sample->stack]))
			weight_add(&selection.whole, sample->weight);
	}
	return selection;
}

void selection_release(struct selection *selection)
{
	vector_release(&selection->samples);
}

void filter_release(struct filter *filter)
{
	string_list *words[] = { &filter->events, &filter->comms, &filter->dsos, &filter->symbols,
				 &filter->pids,	  &filter->tids,  &filter->cpus, &filter->markers };
	range_list *ranges[] = { &filter->pid_ranges, &filter->tid_ranges, &filter->cpu_ranges,
				 &filter->time_ranges, &filter->fraction_ranges };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		vector_release(words[i]);
	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
		vector_release(ranges[i]);
}
