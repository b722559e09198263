/* Turns an event's name into its attribute. */
#pragma once

#include "perf_abi.h"
#include "perfdata/wire/request.h"

struct named_event {
	struct attributes attributes;
	size_t base_length; /* of the name without its modifiers */
	/* These come from a PMU's description or terms, and may be NULL. */
	char *label, *unit, *scale;
	id_list cpus;	/* the only ones that have it; none for all */
	bool is_shared; /* It belongs to no core, as a memory controller's does. `cpus` read it. */
};

/*
 * Sets the type, the config and the modifiers from one of perf's event names, such as "cycles:u".
 * The terms "period" and "freq" set the rate. The other attributes stay as they are.
 */
MUST_CHECK struct error *event_name_parse(const char *name, struct named_event *event);
/* What results call it; `is_narrowed` says that the kernel had to be left out. Free it. */
NEVER_NULL char *named_event_title(const struct named_event *event, const char *name,
				   bool is_narrowed);
void named_event_release(struct named_event *event);
#define AUTO_NAMED_EVENT CLEANUP(named_event_release) struct named_event

/* Appends the names that mean the same on every machine, without their synonyms. */
void event_names_list_generic(string_list *names, struct arena *storage);
