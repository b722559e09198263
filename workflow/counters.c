/* Joins the sessions that count and list events to their tables. */
#include "workflow/counters.h"

#include <fnmatch.h>

#include "base/log.h"
#include "base/text.h"
#include "report/view/counts_view.h"
#include "report/view/pager.h"

static const char *const offer_kind_names[OFFER_KIND_COUNT] = {
	[OFFER_HARDWARE] = "hardware", [OFFER_CACHE] = "cache",	  [OFFER_SOFTWARE] = "software",
	[OFFER_PMU] = "pmu",	       [OFFER_UNCORE] = "uncore", [OFFER_TRACEPOINT] = "tracepoint",
};

static struct error *ask_device(const struct device_options *device_options,
				const struct session_options *options, struct session_sink sink)
{
	AUTO(device) *device = NULL;
	AUTO(session) *session = NULL;

	TRY(device_open(device_options, &device));
	TRY(session_start(device, options, sink, &session));
	struct error *error = session_run(session);

	log_progress_end();
	return error;
}

static struct error *take_run(void *totals, struct bytes frame)
{
	return count_totals_add_run(totals, frame) ? NULL
						   : error_new("the agent sent malformed counts");
}

static void describe_ids(struct buffer *text, const char *what, const id_list *ids)
{
	vector_for_each (id, ids)
		buffer_printf(text, "%s%s %" PRIu32, text->size ? ", " : "", what, *id);
}

static void describe_subject(struct buffer *text, const struct request *request, const char *device)
{
	describe_ids(text, "process", &request->pids);
	describe_ids(text, "thread", &request->tids);
	if (request->process_name)
		buffer_printf(text, "the processes called %s", request->process_name);
	else if (!text->size && (request->whole_system || !request->command))
		buffer_append_string(text, "the whole system");
	if (request->command && text->size)
		buffer_append_string(text, " during");
	for (char *const *word = request->command; word && *word; word++) {
		buffer_append_string(text, text->size ? " " : "");
		text_append_shell_word(text, *word);
	}
	if (request->cpus)
		buffer_printf(text, " on CPU %s", request->cpus);
	if (device && strcmp(device, "local") != 0)
		buffer_printf(text, " on %s", device);
}

struct error *counters_count(const struct device_options *device,
			     const struct session_options *wanted, enum table_format format)
{
	CLEANUP(count_totals_release) struct count_totals totals = { 0 };
	struct session_options options = *wanted;
	AUTO_BUFFER subject = { 0 };

	options.job = SESSION_COUNTS;
	options.keeps_stdout = format != TABLE_TEXT;
	struct error *error =
		ask_device(device, &options, (struct session_sink){ take_run, .context = &totals });

	/* The runs that came before a broken link are still good. A command that never ran has
	 * none. */
	if (error && (!totals.runs || error->errnum == SESSION_COMMAND_NEVER_RAN))
		return error;
	if (!totals.runs)
		return error_new("the counts were damaged on the way from the device");
	if (totals.runs < options.request.runs)
		log_warning("only %" PRIu64 " of %" PRIu64 " runs were counted", totals.runs,
			    options.request.runs);
	describe_subject(&subject, &options.request, device->name);
	counts_view_print(stdout, format, &totals, buffer_string(&subject));
	return error;
}

static struct error *keep_offers(void *offers, struct bytes frame)
{
	enum {
		MAX_SIZE = 64 << 20
	};

	buffer_append(offers, frame.data, frame.size);
	return ((struct buffer *)offers)->size > MAX_SIZE
		       ? error_new("the agent lists too many events")
		       : NULL;
}

static bool matches(const struct offered_event *event, const char *pattern)
{
	for (enum offer_kind kind = 0; kind < OFFER_KIND_COUNT; kind++)
		if (strcmp(offer_kind_names[kind], pattern) == 0)
			return event->kind == kind;
	return strstr(event->name, pattern) || fnmatch(pattern, event->name, 0) == 0;
}

static bool is_wanted(const struct offered_event *event, char *const *patterns)
{
	for (char *const *pattern = patterns; *pattern; pattern++)
		if (matches(event, *pattern))
			return true;
	return !*patterns;
}

struct error *counters_list(const struct device_options *device, char *const *patterns,
			    enum table_format format)
{
	struct session_options options = { .job = SESSION_EVENT_LIST,
					   .uses_sudo = device->sudo && *device->sudo };
	AUTO_BUFFER offers = { 0 };
	bool has_any = false;

	TRY(ask_device(device, &options, (struct session_sink){ keep_offers, .context = &offers }));
	struct cursor cursor = cursor_over(buffer_bytes(&offers), false);
	AUTO_PAGER pager = pager_open(format == TABLE_TEXT);
	AUTO(table) *table = table_create(pager.stream, format);

	table_add_column(table, "event", "Event", COLUMN_STRING);
	table_add_column(table, "kind", "Kind", COLUMN_STRING);
	table_add_column(table, "samples", "Samples", COLUMN_STRING);
	table_add_column(table, "cpus", "CPUs", COLUMN_STRING);
	for (struct offered_event event; offered_event_next(&cursor, &event);) {
		if (!is_wanted(&event, patterns))
			continue;
		table_add_string(table, event.name);
		table_add_string(table, offer_kind_names[event.kind]);
		table_add_string(table, event.can_sample ? "yes" : "no");
		table_add_string(table, *event.cpus ? event.cpus : "all");
		has_any = true;
	}
	table_finish(table);
	if (!has_any)
		log_note("the device offers no such event");
	return cursor.failed ? error_new("the agent sent a malformed list of events") : NULL;
}
