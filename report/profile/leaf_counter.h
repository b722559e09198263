/*
 * The fast path of a flat table. Without stacks or times, a sample costs one look-up in one table,
 * whose memory is fetched while later samples are read.
 */
#pragma once

#include "report/profile/profile.h"

struct leaf_counter *leaf_counter_create(struct profile *profile, bool keep_cpus);
void leaf_counter_add(struct leaf_counter *counter, const struct event *event);
/* Call it whenever a task or a mapping may have changed. */
void leaf_counter_forget_places(struct leaf_counter *counter);
/* Gives the profile its frames and samples, in the order of addresses, which is quick to name. */
void leaf_counter_finish(struct leaf_counter *counter);
void leaf_counter_destroy(struct leaf_counter *counter);
