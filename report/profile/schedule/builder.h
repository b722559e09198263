/* Fills in a profile's schedule from its recording's events. */
#pragma once

#include "report/profile/profile.h"
#include "report/profile/schedule.h"
#include "report/space/timeline_builder.h"

struct schedule_builder;

/* The timeline is passed what its markers need. The arguments must outlive the builder. */
struct schedule_builder *schedule_builder_create(struct profile *profile,
						 struct timeline_builder *timeline);

/* Whether a sample's stack matters. Its place is then its row among the profile's samples. */
bool schedule_builder_needs_place(struct schedule_builder *builder, const struct event *sample);

/* Takes any event, after the tasks have. */
void schedule_builder_apply(struct schedule_builder *builder, const struct event *event,
			    uint32_t place);
/* The event's thread was found asleep there. */
void schedule_builder_see_sleeper(struct schedule_builder *builder, const struct event *event,
				  uint32_t place);

/* Call it once the samples' stacks are mended. */
void schedule_builder_finish(struct schedule_builder *builder);

void schedule_builder_destroy(struct schedule_builder *builder);
