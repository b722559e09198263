/* Follows which thread has a CPU, and writes the switches that the kernel could not. */
#include "switch_trail.h"

static void put_switch(struct records *records, const struct origin *origin, bool is_out)
{
	size_t start = put_record_start(fields_native(&records->timed), RECORD_SWITCH,
					is_out ? MISC_SWITCH_OUT : 0);

	records_end(records, start, origin);
}

void switch_trail_see_sample(struct switch_trail *trail, struct records *records,
			     const struct origin *origin)
{
	if (trail->lacks_start)
		put_switch(records, origin, false);
	trail->lacks_start = false;
}

void switch_trail_see_switch(struct switch_trail *trail, struct records *records,
			     const struct origin *origin, bool is_out)
{
	if (trail->lacks_start && is_out)
		put_switch(records, origin, false);
	trail->lacks_start = false;
	trail->running = is_out ? (struct origin){ 0 } : *origin;
}

void switch_trail_break(struct switch_trail *trail, uint64_t time_ns)
{
	trail->has_left = true;
	trail->left_ns = time_ns;
}

void switch_trail_end_round(struct switch_trail *trail, struct records *records)
{
	if (!trail->has_left)
		return;
	trail->running.time_ns = MAX(trail->running.time_ns, trail->left_ns);
	if (trail->running.tid)
		put_switch(records, &trail->running, true);
	*trail = (struct switch_trail){ .lacks_start = true };
}
