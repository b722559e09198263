/* Measures a recording's latencies while it loads, and prints them. */
#include "workflow/latency.h"

#include "report/view/pager.h"

static void print_latency(const struct latency *latency, enum table_format format,
			  size_t histogram_count)
{
	AUTO_PAGER pager = pager_open(format == TABLE_TEXT);

	latency_view(pager.stream, format, latency, histogram_count);
	fflush(pager.stream);
}

struct error *latency_run(struct analysis *analysis, const struct latency_query *query,
			  enum table_format format, size_t histogram_count)
{
	AUTO(latency_meter) *meter = latency_meter_create(query, &analysis->loading);
	AUTO_LATENCY latency = { 0 };

	TRY(analysis_load(analysis));
	TRY(latency_meter_finish(meter, analysis->profile, analysis->input, &latency));
	print_latency(&latency, format, histogram_count);
	latency_view_notes(&latency);
	return NULL;
}
