#include "record_options.h"

#include "base/text.h"

enum {
	MAX_STACK_SIZE = 65528,
	MIN_STORE_SIZE = 64 << 10,
	ASSUMED_PAGE_SIZE = 4096,
	MAX_RING_PAGES = 1 << 18,
	MAX_MARKER_NAME_LENGTH = 127,
	MAX_MEMORY_MB = 2048,
};

struct error *record_options_read_ids(const char *flag, char *text, void *ids)
{
	uint64_t id;

	for (const char *item; (item = strsep(&text, ","));) {
		if (!*item)
			continue;
		if (!text_to_u64(item, 10, &id) || id == 0 || id > INT32_MAX)
			return error_advise(error_usage("%s needs numbers, not '%s'", flag, item),
					    "To choose processes by name, use --process NAME.");
		vector_push((id_list *)ids, id);
	}
	return NULL;
}

struct error *record_options_read_rate(const char *flag, char *text, void *rate)
{
	uint64_t *hertz = rate;

	if (strcmp(text, "max") == 0)
		*hertz = REQUEST_MAX_RATE;
	else if (!text_to_u64(text, 10, hertz) || !*hertz)
		return error_usage("%s needs a whole number above 0, or max, not '%s'", flag, text);
	return NULL;
}

struct error *record_options_read_sets(const char *flag, char *text, void *sets)
{
	unsigned int set;

	for (const char *name; (name = strsep(&text, ","));) {
		TRY(options_choose(flag, name, trace_set_names, &set));
		*(uint64_t *)sets |= 1U << set;
	}
	return NULL;
}

/* Leaves the marker's name in `trigger`. A name may have colons too, unless a number follows the
 * last. */
static void split_trigger(struct request *request)
{
	char *colon = request->trigger ? strrchr(request->trigger, ':') : NULL;
	double ms;

	if (!colon || !text_to_double(colon + 1, &ms))
		return;
	*colon = '\0';
	request->awaits_interval = true;
	request->interval_ns = (uint64_t)(MIN(ms, (double)UINT32_MAX) * NS_PER_MS);
}

static struct error *check_window(const struct request *request)
{
	if (!request_window_ns(request))
		return request->trigger || request->captures || request->memory_mb
			       ? error_usage(
					 "--trigger, --captures and --memory need --last SECONDS")
			       : NULL;
	if (request->trigger &&
	    (!*request->trigger || strlen(request->trigger) > MAX_MARKER_NAME_LENGTH))
		return error_usage("--trigger needs a marker's name, of 1 to %d bytes",
				   MAX_MARKER_NAME_LENGTH);
	if (request->interval_ns >= request_window_ns(request))
		return error_advise(error_usage("--last %g cannot hold the interval of --trigger",
						request->last_seconds),
				    "Make the window longer than the interval.");
	if (request->memory_mb &&
	    (request->memory_mb <= REQUEST_AGENT_MB || request->memory_mb > MAX_MEMORY_MB))
		return error_usage("--memory needs %d to %d megabytes", REQUEST_AGENT_MB + 1,
				   MAX_MEMORY_MB);
	return NULL;
}

static struct error *check_request(const struct request *request)
{
	bool has_ids = request->pids.count || request->tids.count;

	if (request->whole_system + has_ids + (request->process_name != NULL) > 1)
		return error_usage("choose only one of -a, -p (or -t) and --process");
	if (request->process_name && !*request->process_name)
		return error_usage("--process needs a name");
	if (request->off_cpu && request->cpus)
		return error_usage("%s needs every CPU, so it cannot go with --cpu",
				   request_traces(request, TRACE_SCHED) ? "--trace sched"
									: "--off-cpu");
	if (request->frequency && request->period)
		return error_usage("choose only one of -F and -c");
	return check_window(request);
}

static struct error *parse_call_graph(const char *text, struct session_options *session)
{
	static const char *const methods[] = { "none", "auto", "fp", "dwarf", NULL };
	AUTO_FREE char *method = xstrndup(text, strcspn(text, ","));
	const char *size = strchr(text, ',');
	uint64_t *stack_size = &session->request.stack_size;
	unsigned int index;

	TRY(options_choose("--call-graph", method, methods, &index));
	session->call_graph = index;
	if (!size)
		return NULL;
	if (index != CALL_GRAPH_AUTO && index != CALL_GRAPH_DWARF)
		return error_usage("--call-graph %s takes no size", method);
	if (!text_to_u64(size + 1, 10, stack_size) || !*stack_size || *stack_size > MAX_STACK_SIZE)
		return error_usage("a stack copy has 1 to %d bytes, not '%s'", MAX_STACK_SIZE,
				   size + 1);
	*stack_size = roundup(*stack_size, 8);
	return NULL;
}

/* A number, and perhaps one of perf's units. */
static bool read_size(const char *text, uint64_t *size, bool *has_unit)
{
	static const char units[] = "BKMG";
	AUTO_FREE char *digits = xstrndup(text, strspn(text, "0123456789"));
	const char *suffix = text + strlen(digits);
	const char *unit = strlen(suffix) == 1 ? strchr(units, *suffix) : NULL;

	if (!text_to_u64(digits, 10, size) || *size > UINT32_MAX || (!unit && *suffix))
		return false;
	*has_unit = unit != NULL;
	*size <<= unit ? 10 * (unit - units) : 0;
	return true;
}

struct error *record_options_read_bytes(const char *flag, char *text, void *value)
{
	uint64_t *bytes = value;
	bool has_unit = false;

	if (!read_size(text, bytes, &has_unit) || !has_unit || *bytes < MIN_STORE_SIZE)
		return error_usage("%s needs a size such as 100M or 2G, from 64K on, not '%s'",
				   flag, text);
	return NULL;
}

/* Pages, or as perf allows, bytes with a unit. */
struct error *record_options_read_pages(const char *flag, char *text, void *value)
{
	uint64_t *pages = value;
	bool has_unit = false, is_valid = read_size(text, pages, &has_unit);

	if (has_unit)
		*pages = howmany(*pages, ASSUMED_PAGE_SIZE);
	if (!is_valid || !*pages || *pages > MAX_RING_PAGES)
		return error_usage("%s needs pages or a size such as 4M, up to 1G, not '%s'", flag,
				   text);
	return NULL;
}

struct error *record_options_parse(const struct command *command, const struct option_spec *specs,
				   int argc, char **argv, struct record_options *options)
{
	struct session_options *session = &options->session;
	struct operands operands = { .are_a_command = true };

	/* Parsing cuts lists at their commas, in place. */
	options->typed_words = xcalloc(argc + 2, sizeof(char *));
	options->typed_words[0] = xstrdup("perfrig");
	for (int i = 0; i < argc; i++)
		options->typed_words[i + 1] = xstrdup(argv[i]);
	session->command_line = options->typed_words;

	TRY(options_parse(command, specs, argc, argv, &operands));
	session->request.command = operands.count ? operands.words : NULL;
	session->uses_sudo = options->device.sudo && *options->device.sudo;
	options->device.app = session->request.process_name;
	session->request.off_cpu |= request_traces(&session->request, TRACE_SCHED);
	split_trigger(&session->request);
	TRY(check_request(&session->request));
	if (options->wants_call_graph || session->request.off_cpu)
		session->call_graph = CALL_GRAPH_AUTO;
	return options->call_graph ? parse_call_graph(options->call_graph, session) : NULL;
}

void record_options_release(struct record_options *options)
{
	for (char **word = options->typed_words; word && *word; word++)
		free(*word);
	free(options->typed_words);
	request_release(&options->session.request);
}
