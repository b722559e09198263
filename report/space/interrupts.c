/* Keeps a stack of the interrupts that are in progress on each CPU. */
#include "report/space/interrupts.h"

#include "base/hash_map.h"
#include "base/string_table.h"
#include "base/text.h"

#define MAX_NESTING 8
#define MAX_NAME_SIZE 128

enum family {
	FAMILY_UNSEEN,
	FAMILY_NONE,
	FAMILY_HANDLER, /* a driver's */
	FAMILY_SOFT,
	FAMILY_IPI,    /* from another CPU, on ARM */
	FAMILY_VECTOR, /* x86's own, each with a pair of tracepoints */
};

static const struct family_signs {
	const char *prefix, *number_field;
	enum family family;
} families[] = {
	{ "irq:irq_handler_e", "irq", FAMILY_HANDLER },
	{ "irq:softirq_e", "vec", FAMILY_SOFT },
	{ "ipi:ipi_e", "reason", FAMILY_IPI },
	{ "irq_vectors:", "vector", FAMILY_VECTOR },
};

/* What a source's samples mean. */
struct role {
	enum family family;
	bool is_entry;
	const struct tracepoint_field *number, *name;
};

struct open_interrupt {
	enum family family;
	int64_t number;
	struct interrupt interrupt;
};

struct nest {
	size_t depth;
	struct open_interrupt open[MAX_NESTING];
};

struct interrupts {
	const struct recording_info *info;
	VECTOR(struct role) roles; /* by source */
	struct hash_map cpu_numbers;
	VECTOR(struct nest) nests;
	struct hash_map fixed_names; /* by source and number */
	struct string_table names;
};

struct interrupts *interrupts_create(const struct recording_info *info)
{
	return xmemdup(&(struct interrupts){ .info = info }, sizeof(struct interrupts));
}

static struct role role_of(const struct event_source *source)
{
	const struct tracepoint *tracepoint = source->tracepoint;
	const char *name = tracepoint ? tracepoint->name : "";
	bool is_entry = text_ends_with(name, "_entry");

	if (source_has_fields(source) && (is_entry || text_ends_with(name, "_exit")))
		for (size_t i = 0; i < ARRAY_SIZE(families); i++)
			if (text_starts_with(name, families[i].prefix))
				return (struct role){ families[i].family, is_entry,
						      tracepoint_field(tracepoint,
								       families[i].number_field),
						      tracepoint_field(tracepoint, "name") };
	return (struct role){ .family = FAMILY_NONE };
}

bool source_tells_of_interrupts(const struct event_source *source)
{
	return role_of(source).family != FAMILY_NONE;
}

static const struct role *find_role(struct interrupts *interrupts, uint32_t number)
{
	const struct event_source *source = &interrupts->info->sources.items[number];

	vector_extend_to(&interrupts->roles, (size_t)number + 1);
	struct role *role = &interrupts->roles.items[number];

	if (role->family == FAMILY_UNSEEN)
		*role = role_of(source);
	return role;
}

static const char *keep_name(struct interrupts *interrupts, const char *name)
{
	return string_table_get(&interrupts->names, string_table_intern(&interrupts->names, name));
}

static char *make_name(const struct tracepoint *tracepoint, enum family family, uint64_t number)
{
	static const char *const soft_names[] = { "HI",	     "TIMER",	 "NET_TX",  "NET_RX",
						  "BLOCK",   "IRQ_POLL", "TASKLET", "SCHED",
						  "HRTIMER", "RCU" };
	const char *name = strchr(tracepoint->name, ':') + 1;

	switch (family) {
	case FAMILY_SOFT:
		return number < ARRAY_SIZE(soft_names) ? xasprintf("softirq:%s", soft_names[number])
						       : xasprintf("softirq:%" PRIu64, number);
	case FAMILY_IPI:
		return tracepoint_kernel_string(tracepoint, number) ?: xstrdup("IPI");
	case FAMILY_VECTOR:
		return xstrndup(name, strlen(name) - strlen("_entry"));
	default:
		return xasprintf("irq %" PRIu64, number);
	}
}

static const char *name_of(struct interrupts *interrupts, const struct role *role,
			   const struct event *event, int64_t number)
{
	char text[MAX_NAME_SIZE];

	if (*field_string(role->name, event->sample.raw, text, sizeof(text)))
		return keep_name(interrupts, text);

	struct hash_entry *entry = hash_map_get(&interrupts->fixed_names, event->source, number);

	if (!entry->pointer) {
		AUTO_FREE char *name =
			make_name(interrupts->info->sources.items[event->source].tracepoint,
				  role->family, number);

		entry->pointer = (void *)keep_name(interrupts, name);
	}
	return entry->pointer;
}

static struct nest *nest_of(struct interrupts *interrupts, uint32_t cpu)
{
	uint32_t number = hash_map_number(&interrupts->cpu_numbers, cpu, 0);

	vector_extend_to(&interrupts->nests, (size_t)number + 1);
	return &interrupts->nests.items[number];
}

/* Its place, or the depth if it is not in progress. */
static size_t find_open(const struct nest *nest, enum family family, int64_t number)
{
	size_t at = 0;

	while (at < nest->depth &&
	       (nest->open[at].family != family || nest->open[at].number != number))
		at++;
	return at;
}

static void enter(struct nest *nest, struct open_interrupt entered)
{
	/* None interrupts itself, so an earlier entry has lost its exit. */
	nest->depth = find_open(nest, entered.family, entered.number) % MAX_NESTING;

	struct open_interrupt *outer = nest->depth ? &nest->open[nest->depth - 1] : NULL;

	/* Since Linux 5.10, an IPI is also a handler's interrupt. It is one, with the better name.
	 */
	if (entered.family == FAMILY_IPI && outer && outer->family == FAMILY_HANDLER)
		outer->interrupt.name = entered.interrupt.name;
	else
		nest->open[nest->depth++] = entered;
}

bool interrupts_apply(struct interrupts *interrupts, const struct event *event,
		      struct interrupt *ended)
{
	if (unlikely(event->kind == EVENT_LOST))
		nest_of(interrupts, event->cpu)->depth = 0;
	if (event->kind != EVENT_SAMPLE || event->cpu == EVENT_NO_ID)
		return false;

	const struct role *role = find_role(interrupts, event->source);
	int64_t number;

	if (role->family == FAMILY_NONE || !field_read(role->number, event->sample.raw, &number))
		return false;

	struct nest *nest = nest_of(interrupts, event->cpu);

	if (role->is_entry) {
		struct interrupt begun = { .name = name_of(interrupts, role, event, number),
					   .cpu = event->cpu,
					   .start_ns = event->time_ns,
					   .is_soft = role->family == FAMILY_SOFT };

		enter(nest, (struct open_interrupt){ role->family, number, begun });
		return false;
	}

	size_t at = find_open(nest, role->family, number);

	if (at == nest->depth)
		return false;
	nest->depth = at;
	*ended = nest->open[at].interrupt;
	ended->end_ns = MAX(event->time_ns, ended->start_ns);
	return true;
}

void interrupts_destroy(struct interrupts *interrupts)
{
	if (!interrupts)
		return;
	vector_release(&interrupts->roles);
	vector_release(&interrupts->nests);
	hash_map_release(&interrupts->cpu_numbers);
	hash_map_release(&interrupts->fixed_names);
	string_table_release(&interrupts->names);
	free(interrupts);
}
