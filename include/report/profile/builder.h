/* Fills a profile from its recording's events, and holds all that only the filling needs. */
#pragma once

#include "report/profile/profile.h"

struct profile_builder;

/* The profile must be empty, made with the same options, and outlive the builder. */
struct profile_builder *profile_builder_create(struct profile *profile,
					       const struct profile_options *options);

/* Adds the events that the recording has ready. */
MUST_CHECK struct error *profile_builder_read(struct profile_builder *builder);

/* Makes what was read so far fit to be queried. More may be read afterwards. */
void profile_builder_settle(struct profile_builder *builder);

/* Scales all weights by 0 to 1, so that what ran long ago fades from a live view. */
void profile_builder_fade(struct profile_builder *builder, double factor);

/* After the last event: ends the timeline and the waits that are still open, and settles. */
void profile_builder_finish(struct profile_builder *builder);

/* Reads a recording to its end, and finishes. A flat profile is built faster this way. */
MUST_CHECK struct error *profile_builder_read_all(struct profile_builder *builder);

void profile_builder_destroy(struct profile_builder *builder);
DEFINE_AUTO(profile_builder)
