/* The tracepoints that each set of `--trace` stands for. */
#pragma once

#include "perfdata/wire/request.h"

/* Appends the "SYSTEM:EVENT" names that this kernel has, and warns if the set is not usable. */
void trace_set_list(enum trace_set set, string_list *names);
