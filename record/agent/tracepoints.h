/* The kernel's tracepoints. */
#pragma once

#include "perfdata/wire/request.h"
#include "perfdata/wire/writer_fields.h"

bool tracepoints_are_readable(void);
/* `name` is "SYSTEM:EVENT". */
MUST_CHECK struct error *tracepoint_find(const char *name, uint64_t *id);
/* Where a field lies in the tracepoint's raw data. */
bool tracepoint_find_field(const char *name, const char *field, size_t *offset);
/* The record that describes these tracepoints' fields. Stock perf cannot do without it. */
void tracepoints_put_formats(struct field_writer out, const string_list *names);
