/* perf's "tracing data": the formats of a recording's tracepoints. All zeros is an empty set. */
#pragma once

#include "base/arena.h"
#include "base/hash_map.h"
#include "perfdata/trace/tracepoint.h"

#define MAX_FORMAT_SIZE (64 << 10)
#define MAX_TRACEPOINT_FIELDS 256

struct tracing_data {
	struct hash_map by_id;
	struct arena storage;
};

/* Returns false if it is damaged. The formats that were sound are kept even then. */
bool tracing_data_read(struct tracing_data *data, struct bytes contents);

/* NULL if there is none. It lives as long as the set. */
const struct tracepoint *tracing_data_find(struct tracing_data *data, uint64_t id);

/* Encodes at least one tracepoint, of this machine's byte order. Their ids must differ. */
void tracing_data_write(const struct tracepoint *const *tracepoints, size_t count,
			struct buffer *contents);

void tracing_data_release(struct tracing_data *data);
