/* One row for each fact. The reader, `merge` and the backlog need no more to carry a new one. */
#include "perfdata/read/facts.h"

enum fact_type {
	TEXT,	   /* a string in recording_info */
	NUMBER_32, /* a number there */
	NUMBER_64,
	LOSS, /* a uint64_t in recording_health */
};

#define INFO(member) offsetof(struct recording_info, member)
#define HEALTH(member) offsetof(struct recording_health, member)

static const struct fact_place {
	enum note_fact fact;
	enum fact_type type;
	size_t offset;
} places[] = {
	{ FACT_PRODUCER_VERSION, TEXT, INFO(producer_version) },
	{ FACT_COMMAND_LINE, TEXT, INFO(command_line) },
	{ FACT_HOSTNAME, TEXT, INFO(hostname) },
	{ FACT_OS_RELEASE, TEXT, INFO(os_release) },
	{ FACT_MACHINE, TEXT, INFO(machine) },
	{ FACT_CPU_DESCRIPTION, TEXT, INFO(cpu_description) },
	{ FACT_BOOT_ID, TEXT, INFO(boot_id) },
	{ FACT_DEVICE, TEXT, INFO(device) },
	{ FACT_PROGRAMS, TEXT, INFO(programs) },
	{ FACT_TARGET, TEXT, INFO(target) },
	{ FACT_TRACED, TEXT, INFO(traced) },
	{ FACT_TRIGGER, TEXT, INFO(trigger) },
	{ FACT_WINDOW_NS, NUMBER_64, INFO(window_ns) },
	{ FACT_WINDOW_HELD_NS, NUMBER_64, INFO(window_held_ns) },
	{ FACT_CPU_COUNT, NUMBER_32, INFO(cpu_count) },
	{ FACT_WALL_CLOCK_NS, NUMBER_64, INFO(wall_clock_ns) },
	{ FACT_SAMPLE_CLOCK_NS, NUMBER_64, INFO(sample_clock_ns) },
	{ FACT_LOST_MARKERS, LOSS, HEALTH(lost_markers) },
	{ FACT_LOST_SWITCHES, LOSS, HEALTH(lost_switches) },
	{ FACT_LOST_TASK_RECORDS, LOSS, HEALTH(lost_task_records) },
	{ FACT_LOST_TRACE_EVENTS, LOSS, HEALTH(lost_trace_events) },
	{ FACT_UNSAMPLED_NS, LOSS, HEALTH(unsampled_ns) },
	{ FACT_LOST_PROCESSES, LOSS, HEALTH(lost_processes) },
};

#define PLACES_END (places + ARRAY_SIZE(places))

static void *member_of(const void *structure, const struct fact_place *place)
{
	return (char *)structure + place->offset;
}

static const struct fact_place *find_place(uint32_t fact, enum fact_type type)
{
	for (const struct fact_place *place = places; place < PLACES_END; place++)
		if (place->fact == fact && place->type == type)
			return place;
	return NULL;
}

void facts_take_text(struct recording_info *info, uint32_t fact, const char *text)
{
	const struct fact_place *place = find_place(fact, TEXT);

	if (place)
		*(const char **)member_of(info, place) = text;
	if (fact == FACT_MACHINE)
		info->arch = arch_from_name(text);
}

void facts_take_number(struct recording_info *info, struct recording_health *health, uint32_t fact,
		       uint64_t number)
{
	const struct fact_place *place;

	if ((place = find_place(fact, NUMBER_32)))
		*(uint32_t *)member_of(info, place) = MIN(number, UINT32_MAX);
	else if ((place = find_place(fact, NUMBER_64)))
		*(uint64_t *)member_of(info, place) = number;
	else if ((place = find_place(fact, LOSS)))
		*(uint64_t *)member_of(health, place) = number;
	/* These tell of the stored file that the recording came from, and add to its own faults. */
	else if (fact == FACT_IS_CUT)
		health->is_cut = true;
	else if (fact == FACT_DAMAGED_BYTES)
		health->damaged_bytes += MIN(number, UINT32_MAX);
}

bool fact_is_loss(uint32_t fact)
{
	return find_place(fact, LOSS) != NULL;
}

void facts_add_losses(struct recording_health *sum, const struct recording_health *part)
{
	for (const struct fact_place *place = places; place < PLACES_END; place++)
		if (place->type == LOSS)
			*(uint64_t *)member_of(sum, place) += *(uint64_t *)member_of(part, place);
}

void facts_note_info(struct note_writer *writer, const struct recording_info *info)
{
	for (const struct fact_place *place = places; place < PLACES_END; place++) {
		if (place->type == TEXT && *(const char **)member_of(info, place))
			note_text_fact(writer, place->fact, *(const char **)member_of(info, place));
		else if (place->type == NUMBER_32)
			note_number_fact(writer, place->fact, *(uint32_t *)member_of(info, place));
		else if (place->type == NUMBER_64)
			note_number_fact(writer, place->fact, *(uint64_t *)member_of(info, place));
	}
}

void facts_note_losses(struct note_writer *writer, const struct recording_health *health)
{
	for (const struct fact_place *place = places; place < PLACES_END; place++)
		if (place->type == LOSS)
			note_number_fact(writer, place->fact,
					 *(uint64_t *)member_of(health, place));
}
