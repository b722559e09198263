/* The keys that an overhead table adds its samples up by. */
#pragma once

#include "base/arena.h"
#include "perfdata/read/recording.h"

#define MAX_FIELD_KEYS 64

enum sort_key {
	SORT_COMM,
	SORT_PID,
	SORT_TID,
	SORT_CPU,
	SORT_DSO,
	SORT_SYMBOL,
	SORT_SRCLINE,
	SORT_FIRST_FIELD, /* From here on, a key stands for one of the order's `fields`. */
	SORT_KEY_COUNT = SORT_FIRST_FIELD + MAX_FIELD_KEYS,
};

/* Of the keys that are no fields, and NULL-terminated. */
extern const char *const sort_key_names[];

/* The whole of a tracepoint's text, as one field. */
#define WHOLE_TRACE_KEY "trace"

struct sort_order {
	enum sort_key keys[SORT_KEY_COUNT];
	size_t count;
	/* As perf spells them: "next_comm", "sched_switch.next_comm" or "trace". */
	const char *fields[MAX_FIELD_KEYS];
	size_t field_count;
};

bool sort_order_has(const struct sort_order *order, enum sort_key key);
const char *sort_order_key_name(const struct sort_order *order, enum sort_key key);

/* Adds a key that is a field, unless the order has it. `word` must outlive the order. */
MUST_CHECK struct error *sort_order_add_field(struct sort_order *order, const char *word);

/*
 * Spells out "trace_fields" and "EVENT.*", with names that it keeps in `storage`. Fails on a field
 * that none of the recording's events has.
 */
MUST_CHECK struct error *sort_order_resolve(struct sort_order *order,
					    const struct recording_info *info,
					    struct arena *storage);

/* The field that a word means for one source, or NULL. */
const struct tracepoint_field *sort_field_of(const char *word, const struct event_source *source);

/* The order without the fields that a source lacks. It may be left with no keys. */
struct sort_order sort_order_for_source(const struct sort_order *order,
					const struct event_source *source);
