/* The kernel's event sources, as sysfs describes them: "PMU/TERMS/". */
#pragma once

#include "event_names.h"

void pmus_list(string_list *names, struct arena *storage);
/* Whether cores of several kinds each have their own. Also where sysfs does not say. */
bool pmus_may_be_mixed(void);
/* The events that a PMU has names for. */
void pmu_list_events(const char *pmu, string_list *names, struct arena *storage);

/* `terms` is what stands between the slashes, such as "event=0x11,long" or "cpu_cycles". */
MUST_CHECK struct error *pmu_parse(const char *pmu, const char *terms, struct named_event *event);
/* An event that is named without its PMU. Leaves `*is_found` false if no PMU has the name. */
MUST_CHECK struct error *pmus_find_event(const char *name, struct named_event *event,
					 bool *is_found);
