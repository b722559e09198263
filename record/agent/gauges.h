/* Reads the CPUs' frequencies, the thermal zones and the target's memory, a few times a second. */
#pragma once

#include "base/arena.h"
#include "family.h"
#include "perfdata/wire/notes_writer.h"

struct thermal_zone {
	const char *directory, *name;
	int64_t trip_point; /* the lowest at which the kernel slows the device down, or 0 */
};

/* All zeros reads nothing. */
struct gauges {
	bool is_open;
	id_list cpus; /* those that have cpufreq, or are offline and may have it */
	VECTOR(struct thermal_zone) zones;
	struct arena strings;
	uint64_t due_ns[GAUGE_KIND_COUNT];
};

void gauges_open(struct gauges *gauges);
/* Notes the kinds that are due. One that is slow to read is read less often. */
void gauges_read(struct gauges *gauges, const struct family *family, struct note_writer *notes);
void gauges_release(struct gauges *gauges);
