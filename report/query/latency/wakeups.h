/* The times from a thread's wake-up until it ran. */
#pragma once

#include "delays.h"
#include "report/profile/schedule.h"

/* Returns false if the profile's schedule has no wake-up that a switch follows. */
bool wakeups_collect(const struct profile *profile, struct delays *delays);
