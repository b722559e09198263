/* Tries every event that has a name, since sysfs and the generic names promise more than works. */
#include "offers.h"

#include "counters.h"
#include "link.h"
#include "perfdata/wire/counts.h"
#include "permissions.h"
#include "pmus.h"
#include "proc.h"
#include "tracepoints.h"

enum {
	FRAME_SIZE = 64 << 10,
	TRIAL_PERIOD = 1000000,
};

struct survey {
	struct abilities can;
	id_list online, dead_cpus;
	struct arena storage;
	struct buffer payload;
};

static void flush(struct survey *survey)
{
	link_send(FRAME_EVENT_LIST, buffer_bytes(&survey->payload));
	buffer_truncate(&survey->payload, 0);
}

static void offer(struct survey *survey, struct offered_event event)
{
	offered_event_put(fields_little_endian(&survey->payload), &event);
	if (survey->payload.size >= FRAME_SIZE)
		flush(survey);
}

static bool can_sample(const struct survey *survey, struct attributes attributes, uint32_t cpu)
{
	attributes.period_or_frequency = TRIAL_PERIOD;
	return !counter_try(&attributes, (int)cpu) &&
	       !(event_uses_counter(&attributes) && id_list_contains(&survey->dead_cpus, cpu));
}

static enum offer_kind kind_of(const char *name, const struct named_event *named)
{
	if (strchr(name, '/'))
		return named->is_shared ? OFFER_UNCORE : OFFER_PMU;
	if (named->attributes.type == TYPE_SOFTWARE)
		return OFFER_SOFTWARE;
	return named->attributes.type == TYPE_CACHE ? OFFER_CACHE : OFFER_HARDWARE;
}

static void try_event(struct survey *survey, const char *name)
{
	AUTO_NAMED_EVENT named = { .attributes = { .disabled = true,
						   .exclude_kernel = !survey->can.kernel_samples,
						   .exclude_hv = !survey->can.kernel_samples } };
	AUTO(error) *error = event_name_parse(name, &named);
	struct attributes *attributes = &named.attributes;
	AUTO_FREE id_list cpus = { 0 };
	bool samples = false;

	if (error || (attributes->exclude_kernel && event_happens_in_kernel(attributes)))
		return;
	vector_for_each (cpu, &survey->online) {
		if ((named.cpus.count && !id_list_contains(&named.cpus, *cpu)) ||
		    (named.is_shared ? event_try(attributes, -1, (int)*cpu)
				     : counter_try(attributes, (int)*cpu)))
			continue;
		vector_push(&cpus, *cpu);
		samples = samples || (!named.is_shared && can_sample(survey, *attributes, *cpu));
	}
	AUTO_FREE char *where = cpu_list_describe(&cpus);
	bool is_everywhere = named.is_shared || cpus.count == survey->online.count;

	if (cpus.count)
		offer(survey, (struct offered_event){ name, kind_of(name, &named),
						      is_everywhere ? "" : strchr(where, ' ') + 1,
						      samples });
}

static void try_pmu(struct survey *survey, const char *pmu)
{
	AUTO_FREE string_list events = { 0 };

	pmu_list_events(pmu, &events, &survey->storage);
	vector_for_each (event, &events)
		try_event(survey, arena_printf(&survey->storage, "%s/%s/", pmu, *event));
}

/* Trying each would take minutes, since the kernel waits whenever one is closed. */
static void list_tracepoints(struct survey *survey)
{
	AUTO_FREE string_list names = { 0 };
	AUTO(error) *error = tracepoints_match("*:*", &survey->storage, &names);

	if (!survey->can.kernel_samples) {
		permissions_note("tracepoints are left out, and events count only user code", 1);
		return;
	}
	if (error)
		link_note("%s.\n%s", error->message, error->advice);
	vector_for_each (name, &names)
		offer(survey, (struct offered_event){ *name, OFFER_TRACEPOINT, "", true });
}

static void survey_release(struct survey *survey)
{
	vector_release(&survey->online);
	vector_release(&survey->dead_cpus);
	arena_release(&survey->storage);
	buffer_release(&survey->payload);
}

struct error *offers_send(void)
{
	CLEANUP(survey_release) struct survey survey = { 0 };
	AUTO_FREE string_list generic = { 0 }, pmus = { 0 };

	abilities_probe(&survey.can);
	if (survey.can.errnum)
		return permissions_explain(survey.can.errnum, "any program", 1);
	cpu_list_read("online", &survey.online);
	counters_find_dead(&survey.can, &survey.online, &survey.dead_cpus);
	event_names_list_generic(&generic, &survey.storage);
	vector_for_each (name, &generic)
		try_event(&survey, *name);
	pmus_list(&pmus, &survey.storage);
	vector_for_each (pmu, &pmus)
		try_pmu(&survey, *pmu);
	list_tracepoints(&survey);
	flush(&survey);
	return NULL;
}
