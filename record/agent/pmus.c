/*
 * A PMU's directory has a file for each term in format/, which says which bits the term fills, as
 * in "config:0-7,32-35". It has a file for each named event in events/, which holds terms.
 */
#include "pmus.h"

#include "base/text.h"
#include "proc.h"

#define PMU_DIRECTORY "/sys/bus/event_source/devices"

void pmus_list(string_list *names, struct arena *storage)
{
	proc_list_names(names, storage, PMU_DIRECTORY);
}

void pmu_list_events(const char *pmu, string_list *names, struct arena *storage)
{
	AUTO_FREE string_list files = { 0 };

	proc_list_names(&files, storage, PMU_DIRECTORY "/%s/events", pmu);
	/* The others, such as NAME.unit, describe an event. */
	vector_for_each (file, &files)
		if (!strchr(*file, '.'))
			vector_push(names, *file);
}

/* The first line of the file FOLDER + NAME + SUFFIX, or "". The caller frees it. */
static char *read_entry(const char *pmu, const char *folder, const char *name, const char *suffix)
{
	AUTO_FREE char *path = xasprintf(PMU_DIRECTORY "/%s/%s%s%s", pmu, folder, name, suffix);

	return proc_read_line(path);
}

bool pmus_may_be_mixed(void)
{
	AUTO_FREE string_list pmus = { 0 };
	AUTO_ARENA storage = { 0 };
	size_t kinds = 0;

	pmus_list(&pmus, &storage);
	vector_for_each (pmu, &pmus) {
		AUTO_FREE char *cores = read_entry(*pmu, "", "cpus", "");

		/* Old ARM kernels do not list the cores. */
		kinds += *cores || text_starts_with(*pmu, "armv");
	}
	return kinds > 1 || !pmus.count;
}

static uint64_t *find_config(const char *name, struct attributes *attributes)
{
	if (strcmp(name, "config") == 0)
		return &attributes->config;
	if (strcmp(name, "config1") == 0)
		return &attributes->config1;
	return strcmp(name, "config2") == 0 ? &attributes->config2 : NULL;
}

static struct error *unknown_term(const char *pmu, const char *term)
{
	AUTO_FREE string_list terms = { 0 };
	AUTO_ARENA storage = { 0 };
	AUTO_BUFFER known = { 0 };

	proc_list_names(&terms, &storage, PMU_DIRECTORY "/%s/format", pmu);
	vector_for_each (name, &terms)
		buffer_printf(&known, "%s, ", *name);
	return error_advise(
		error_usage("the PMU %s has no event or term '%s'", pmu, term),
		"Its terms are %sconfig, config1, config2, name, period and freq. `perfrig list` shows its events.",
		buffer_string(&known));
}

/* The value's bits go to the format's, lowest first. */
static struct error *fill_bits(const char *pmu, const char *term, uint64_t value,
			       struct attributes *attributes)
{
	AUTO_FREE char *format = read_entry(pmu, "format/", term, "");
	AUTO_FREE id_list bits = { 0 };
	char *ranges = format;
	uint64_t *config = find_config(strsep(&ranges, ":"), attributes);

	if (!ranges)
		return unknown_term(pmu, term);
	if (!config || !cpu_list_parse(ranges, &bits))
		return error_new("the term '%s' of %s sets %s, which perfrig cannot", term, pmu,
				 format);
	vector_for_each (bit, &bits) {
		uint64_t mask = *bit < 64 ? UINT64_C(1) << *bit : 0;

		*config = value & 1 ? *config | mask : *config & ~mask;
		value >>= 1;
	}
	if (value)
		return error_usage("the term '%s' of %s has only %zu bits", term, pmu, bits.count);
	return NULL;
}

static struct error *apply_term(const char *pmu, const char *term, const char *text,
				struct named_event *event)
{
	struct attributes *attributes = &event->attributes;
	uint64_t *config = find_config(term, attributes);
	uint64_t value = 1;

	if (text && strcmp(term, "name") == 0) {
		free(event->label);
		event->label = xstrdup(text);
		return NULL;
	}
	if (!text && term[0] == 'r' && text_to_u64(term + 1, 16, &value)) {
		attributes->config = value;
		return NULL;
	}
	if (text && !text_to_u64(text, text_starts_with(text, "0x") ? 16 : 10, &value))
		return error_usage("the term '%s' of %s needs a number, not '%s'", term, pmu, text);
	if (config) {
		*config = value;
	} else if (strcmp(term, "period") == 0 || strcmp(term, "freq") == 0) {
		attributes->freq = term[0] == 'f';
		attributes->period_or_frequency = value;
	} else {
		return fill_bits(pmu, term, text ? value : 1, attributes);
	}
	return NULL;
}

static struct error *apply_named_event(const char *pmu, const char *name, char *terms,
				       struct named_event *event)
{
	free(event->unit);
	free(event->scale);
	event->unit = read_entry(pmu, "events/", name, ".unit");
	event->scale = read_entry(pmu, "events/", name, ".scale");
	for (char *value; (value = strsep(&terms, ","));) {
		const char *term = strsep(&value, "=");

		/* "?" stands for a value that the user gives. */
		if (!value || strcmp(value, "?") != 0)
			TRY(apply_term(pmu, term, value, event));
	}
	return NULL;
}

static struct error *unknown_pmu(const char *pmu)
{
	AUTO_FREE string_list pmus = { 0 };
	AUTO_ARENA storage = { 0 };
	AUTO_BUFFER known = { 0 };

	pmus_list(&pmus, &storage);
	vector_for_each (name, &pmus)
		buffer_printf(&known, "%s%s", known.size ? ", " : "", *name);
	return error_advise(error_usage("this machine has no PMU '%s'", pmu), "It has %s.",
			    known.size ? known.data : "none that this user may see");
}

struct error *pmu_parse(const char *pmu, const char *terms, struct named_event *event)
{
	AUTO_FREE char *type = read_entry(pmu, "", "type", "");
	AUTO_FREE char *cores = read_entry(pmu, "", "cpus", "");
	AUTO_FREE char *readers = read_entry(pmu, "", "cpumask", "");
	AUTO_FREE char *copy = xstrdup(terms);

	if (!*type)
		return unknown_pmu(pmu);
	event->attributes.type = strtoul(type, NULL, 10);
	if (event->attributes.type == TYPE_TRACEPOINT)
		return error_usage("name a tracepoint as SYSTEM:EVENT, such as sched:sched_switch");
	event->is_shared = !*cores && *readers;
	cpu_list_parse(event->is_shared ? readers : cores, &event->cpus);
	for (char *rest = *copy ? copy : NULL, *value; (value = strsep(&rest, ","));) {
		const char *term = strsep(&value, "=");
		AUTO_FREE char *meaning = read_entry(pmu, "events/", term, "");

		TRY(*meaning && !value ? apply_named_event(pmu, term, meaning, event)
				       : apply_term(pmu, term, value, event));
	}
	return NULL;
}

/*
 * Big and little cores each have a PMU. For a raw event on a CPU, the kernel picks the one that
 * serves that CPU, so a name that means the same to both becomes one event.
 */
static struct error *join_other_cores(const char *pmu, const char *name, struct named_event *event)
{
	AUTO_NAMED_EVENT other = { 0 };

	TRY(pmu_parse(pmu, name, &other));
	if (other.attributes.config != event->attributes.config || other.is_shared ||
	    event->is_shared || !other.cpus.count || !event->cpus.count)
		return error_advise(error_usage("several PMUs have an event '%s'", name),
				    "Name one, as in %s/%s/.", pmu, name);
	event->attributes.type = TYPE_RAW;
	vector_for_each (cpu, &other.cpus)
		vector_push(&event->cpus, *cpu);
	return NULL;
}

struct error *pmus_find_event(const char *name, struct named_event *event, bool *is_found)
{
	AUTO_FREE string_list pmus = { 0 };
	AUTO_ARENA storage = { 0 };

	pmus_list(&pmus, &storage);
	vector_for_each (pmu, &pmus) {
		AUTO_FREE char *meaning = read_entry(*pmu, "events/", name, "");

		if (!*meaning || strchr(name, '.'))
			continue;
		TRY(*is_found ? join_other_cores(*pmu, name, event) : pmu_parse(*pmu, name, event));
		*is_found = true;
	}
	return NULL;
}
