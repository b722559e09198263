/* The process in which libtraceevent runs. */
#pragma once

#include "base/hash_map.h"
#include "perfdata/trace/printer.h"

/* Whether the child prints this one. `refused` has the tracepoints whose formats have failed. */
static inline bool is_for_child(struct traced_payload payload, struct hash_map *refused)
{
	return payload.tracepoint && !hash_map_find(refused, (uintptr_t)payload.tracepoint, 0) &&
	       tracepoint_fits(payload.tracepoint, payload.raw);
}

/*
 * Writes a text and a NUL to `fd` for each such payload from `*position` on, and exits. `*position`
 * is shared with the parent, and follows the work: if the child dies, it says at which payload.
 */
_Noreturn void printer_child_run(const struct printing_job *job, struct hash_map *refused,
				 volatile size_t *position, int fd);
