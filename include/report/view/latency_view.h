/* Prints latencies: a table and histograms for people, or rows for programs. */
#pragma once

#include "report/query/latency.h"
#include "report/view/table.h"

/* In text, the first `histogram_count` rows get a histogram each. */
void latency_view(FILE *stream, enum table_format format, const struct latency *latency,
		  size_t histogram_count);

/* Says on standard error what the rows leave out, and how far to trust them. */
void latency_view_notes(const struct latency *latency);
