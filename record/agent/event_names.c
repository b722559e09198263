/* The tables of perf's event names and modifiers. */
#include "event_names.h"

#include "base/text.h"
#include "pmus.h"
#include "tracepoints.h"

static const struct {
	const char *name;
	uint8_t type, config;
} named_events[] = {
	{ "cycles", TYPE_HARDWARE, 0 },
	{ "cpu-cycles", TYPE_HARDWARE, 0 },
	{ "instructions", TYPE_HARDWARE, 1 },
	{ "cache-references", TYPE_HARDWARE, 2 },
	{ "cache-misses", TYPE_HARDWARE, 3 },
	{ "branches", TYPE_HARDWARE, 4 },
	{ "branch-instructions", TYPE_HARDWARE, 4 },
	{ "branch-misses", TYPE_HARDWARE, 5 },
	{ "bus-cycles", TYPE_HARDWARE, 6 },
	{ "stalled-cycles-frontend", TYPE_HARDWARE, 7 },
	{ "stalled-cycles-backend", TYPE_HARDWARE, 8 },
	{ "ref-cycles", TYPE_HARDWARE, 9 },
	{ "cpu-clock", TYPE_SOFTWARE, 0 },
	{ "task-clock", TYPE_SOFTWARE, 1 },
	{ "page-faults", TYPE_SOFTWARE, 2 },
	{ "faults", TYPE_SOFTWARE, 2 },
	{ "context-switches", TYPE_SOFTWARE, 3 },
	{ "cs", TYPE_SOFTWARE, 3 },
	{ "cpu-migrations", TYPE_SOFTWARE, 4 },
	{ "migrations", TYPE_SOFTWARE, 4 },
	{ "minor-faults", TYPE_SOFTWARE, 5 },
	{ "major-faults", TYPE_SOFTWARE, 6 },
	{ "alignment-faults", TYPE_SOFTWARE, 7 },
	{ "emulation-faults", TYPE_SOFTWARE, 8 },
};

static const char *const caches[] = { "L1-dcache-", "L1-icache-", "LLC-", "dTLB-",
				      "iTLB-",	    "branch-",	  "node-" };
/* Each operation's accesses, then its misses. */
static const char *const counts[] = { "loads",	      "load-misses", "stores",
				      "store-misses", "prefetches",  "prefetch-misses" };

void event_names_list_generic(string_list *names, struct arena *storage)
{
	for (size_t i = 0; i < ARRAY_SIZE(named_events); i++)
		if (!i || named_events[i].type != named_events[i - 1].type ||
		    named_events[i].config != named_events[i - 1].config)
			vector_push(names, named_events[i].name);
	for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++)
		for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
			vector_push(names, arena_printf(storage, "%s%s", caches[cache], counts[i]));
}

static bool find_named(const char *name, struct attributes *attributes)
{
	for (size_t i = 0; i < ARRAY_SIZE(named_events); i++) {
		if (strcmp(named_events[i].name, name) == 0) {
			attributes->type = named_events[i].type;
			attributes->config = named_events[i].config;
			return true;
		}
	}
	return false;
}

static bool find_cache_event(const char *name, struct attributes *attributes)
{
	for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		const char *rest = text_after(name, caches[cache]);

		for (size_t i = 0; rest && i < ARRAY_SIZE(counts); i++) {
			if (strcmp(rest, counts[i]) == 0) {
				attributes->type = TYPE_CACHE;
				attributes->config = cache | (i / 2) << 8 | (i % 2) << 16;
				return true;
			}
		}
	}
	return false;
}

static bool find_counter(const char *name, struct attributes *attributes)
{
	attributes->type = TYPE_RAW;
	return find_named(name, attributes) || find_cache_event(name, attributes) ||
	       (name[0] == 'r' && text_to_u64(name + 1, 16, &attributes->config));
}

static struct error *apply_modifiers(const char *name, const char *modifiers,
				     struct attributes *attributes)
{
	const char *unknown = modifiers + strspn(modifiers, "ukhp");

	if (*unknown)
		return error_advise(
			error_usage("the modifier '%c' of the event %s is not supported", *unknown,
				    name),
			"The modifiers are u (user), k (kernel), h (hypervisor) and p (precise).");
	if (strpbrk(modifiers, "ukh")) {
		attributes->exclude_user = !strchr(modifiers, 'u');
		attributes->exclude_kernel = !strchr(modifiers, 'k');
		attributes->exclude_hv = !strchr(modifiers, 'h');
	}
	for (; *modifiers; modifiers++)
		if (*modifiers == 'p' && attributes->precise_ip < 3)
			attributes->precise_ip++;
	return NULL;
}

static struct error *unknown_event(const char *name)
{
	AUTO_FREE string_list names = { 0 };
	struct error *error = error_usage("there is no event '%s'", name);

	for (size_t i = 0; i < ARRAY_SIZE(named_events); i++)
		vector_push(&names, named_events[i].name);
	const char *meant = text_suggest(name, &names);

	if (meant)
		return error_advise(error, "Did you mean %s?", meant);
	return error_advise(
		error,
		"Use a name such as cycles or page-faults, a raw code such as r11, or a tracepoint such as sched:sched_switch.\n`perfrig list` shows those of the device.");
}

static struct error *parse_pmu_event(const char *name, struct named_event *event)
{
	AUTO_FREE char *pmu = xstrndup(name, strcspn(name, "/"));
	const char *start = name + strlen(pmu) + 1;
	AUTO_FREE char *terms = xstrndup(start, strcspn(start, "/"));
	const char *rest = start + strlen(terms);

	if (!*rest++)
		return error_usage("the event %s has no closing slash", name);
	event->base_length = rest - name;
	TRY(pmu_parse(pmu, terms, event));
	return apply_modifiers(name, rest + (*rest == ':'), &event->attributes);
}

struct error *event_name_parse(const char *name, struct named_event *event)
{
	struct attributes *attributes = &event->attributes;
	AUTO_FREE char *first = xstrndup(name, strcspn(name, ":"));
	const char *rest = name + strlen(first);

	if (strchr(name, '/'))
		return parse_pmu_event(name, event);
	bool is_found = find_counter(first, attributes);

	if (!is_found && (!*rest || !rest[1 + strspn(rest + 1, "ukhp")])) {
		TRY(pmus_find_event(first, event, &is_found));
		if (!is_found)
			return unknown_event(first);
	} else if (!is_found) {
		rest += 1 + strcspn(rest + 1, ":");
		AUTO_FREE char *tracepoint = xstrndup(name, rest - name);

		attributes->type = TYPE_TRACEPOINT;
		TRY(tracepoint_find(tracepoint, &attributes->config));
	}
	event->base_length = rest - name;
	return *rest ? apply_modifiers(name, rest + 1, attributes) : NULL;
}

char *named_event_title(const struct named_event *event, const char *name, bool is_narrowed)
{
	bool needs_colon = event->label || (!name[event->base_length] && !strchr(name, '/'));

	return xasprintf("%s%s", event->label ?: name,
			 !is_narrowed  ? ""
			 : needs_colon ? ":u"
				       : "u");
}

void named_event_release(struct named_event *event)
{
	free(event->label);
	free(event->unit);
	free(event->scale);
	vector_release(&event->cpus);
}
