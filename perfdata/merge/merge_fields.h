/* What `merge` changes in tracepoints' formats and payloads, so that they stay true. */
#pragma once

#include "base/arena.h"
#include "merge_plan.h"

/* The source as it will be stored: another boot's pointers must not get the first one's names. */
struct event_source merge_fields_adapt(const struct merge_input *input,
				       const struct event_source *source, struct arena *storage);

/* Whether two tracepoints differ in nothing but their ids. */
bool merge_fields_agree(const struct tracepoint *a, const struct tracepoint *b);

/* Gives each tracepoint among the plan's sources an id of its own. */
void merge_fields_separate_ids(struct merge_plan *plan);

/* Adds the pids and tids in a sample's fields to the input's `ids`. */
void merge_fields_survey(struct merge_input *input, const struct event *sample);

/* Copies a payload to `copy`, with the new ids of its tracepoint, its tasks and its CPUs. */
struct bytes merge_fields_convert(const struct tracepoint *tracepoint, struct merge_input *input,
				  struct bytes raw, struct buffer *copy);
