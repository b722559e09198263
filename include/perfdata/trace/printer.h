/*
 * Prints payloads as their tracepoints' own formats say, with libtraceevent. A format is a small
 * program, which may crash or hang that library. So it runs in a child process, and a tracepoint
 * whose format fails there is printed as a plain list of its fields, with a warning.
 */
#pragma once

#include "perfdata/trace/tracepoint.h"

struct traced_payload {
	const struct tracepoint *tracepoint; /* NULL for a sample that has no fields */
	struct bytes raw;
};

/* The callbacks are also called in the child, which runs ahead of the caller. */
struct printing_job {
	size_t count;
	struct traced_payload (*payload_at)(void *context, size_t position);
	/* The kernel's function that holds an address, and where it starts; else NULL. */
	const char *(*find_function)(void *context, uint64_t runtime_addr, uint64_t *start_addr);
	void *context;
};

struct field_printer;

/* It starts no process unless there is something to print. */
struct field_printer *field_printer_create(struct printing_job job);

/* The next payload's text, or "" if it has no fields. It holds until the next call. */
const char *field_printer_next(struct field_printer *printer);

void field_printer_destroy(struct field_printer *printer);
DEFINE_AUTO(field_printer)
