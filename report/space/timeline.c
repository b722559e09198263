/* What is left to do with a finished timeline. */
#include "report/space/timeline.h"

bool source_counts_cpu_time(const struct event_source *source)
{
	return source->attr.type == PERF_TYPE_SOFTWARE &&
	       (source->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
		source->attr.config == PERF_COUNT_SW_TASK_CLOCK);
}

void timeline_release(struct timeline *timeline)
{
	vector_for_each (life, &timeline->lives)
		vector_release(&life->sleeps);
	vector_release(&timeline->lives);
	vector_release(&timeline->markers);
	device_state_release(&timeline->device);
	string_table_release(&timeline->strings);
}
