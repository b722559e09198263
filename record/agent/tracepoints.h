/* The kernel's tracepoints. */
#pragma once

#include "perfdata/wire/request.h"
#include "perfdata/wire/writer_fields.h"

bool tracepoints_are_readable(void);
/* `name` is "SYSTEM:EVENT". */
MUST_CHECK struct error *tracepoint_find(const char *name, uint64_t *id);
/* Appends, in order, the names that match a "SYSTEM:EVENT" with * and ? in it. There is some. */
MUST_CHECK struct error *tracepoints_match(const char *pattern, struct arena *storage,
					   string_list *names);

/* Where a field lies in a tracepoint's raw data. The size is 0 if there is no such field. */
struct field_place {
	uint32_t offset, size;
};

typedef VECTOR(struct field_place) field_list;

struct field_place tracepoint_find_field(const char *name, const char *field);
/* Appends the fields that are printed as the name of a kernel function. */
void tracepoint_find_code_fields(const char *name, field_list *fields);
/* The record that describes these tracepoints' fields. Stock perf cannot do without it. */
void tracepoints_put_formats(struct field_writer out, const string_list *names);
