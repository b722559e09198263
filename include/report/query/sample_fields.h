/* The tracepoint fields of selected samples, as text. The profile must have kept payloads. */
#pragma once

#include "perfdata/trace/printer.h"
#include "report/query/filter.h"

struct selected_samples {
	const struct profile *profile;
	const struct selection *selection;
};

/* It prints the samples in their order. `samples` must outlive it. */
struct field_printer *sample_fields_printer(const struct selected_samples *samples);
