/* The tracepoints that each set of `--trace` stands for. */
#pragma once

#include "event_plan.h"

struct set_member {
	const char *name; /* "SYSTEM:EVENT" */
	enum event_role role;
};

typedef VECTOR(struct set_member) set_member_list;

/* Appends those that this kernel has, and warns if one that matters is missing. */
void trace_set_list(enum trace_set set, set_member_list *found);
