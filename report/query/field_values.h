/* Works out each sample's values for the sort keys that are tracepoints' fields. */
#pragma once

#include "report/query/overhead.h"

/*
 * Fills in `overhead->field_values`. Gives an array by sample, for the caller to free: the number
 * of each one's set of values there. It is NULL if no key is a field.
 */
uint32_t *field_values_compute(struct overhead *overhead, const struct selection *selection);

/* One value of a set. It may point into `scratch`. */
const char *field_values_cell(const struct overhead *overhead, uint32_t set, enum sort_key key,
			      struct buffer *scratch);
