/* Samples one by one, in time order. The profile must have kept times, CPUs and payloads. */
#pragma once

#include "base/error.h"
#include "report/query/filter.h"
#include "report/view/table.h"

struct script_style {
	/* From script_fields_parse: the changes to each event's usual fields. */
	uint32_t added_fields, removed_fields;
	bool in_nanoseconds;
};

/* Reads perf script's -F: a list of fields, or changes to the usual ones such as +pid,-period. */
MUST_CHECK struct error *script_fields_parse(const string_list *words, struct script_style *style);

bool script_style_shows_lines(const struct script_style *style);

/* As perf script prints them. */
void script_view_text(FILE *stream, const struct profile *profile, struct names *names,
		      const struct selection *selection, const struct script_style *style);

/* One row for each sample. */
void script_view_table(struct table *table, const struct profile *profile, struct names *names,
		       const struct selection *selection);
