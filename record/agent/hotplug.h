/* Goes on recording CPUs that go offline and come back, as under hotplug governors and suspend. */
#pragma once

#include "collector.h"

/* Call this after the rings of samples have been marked, and before those samples are taken. */
void hotplug_follow(struct collector *collector);
/* How long the agent may sleep without missing much of a CPU that returns. */
uint64_t hotplug_longest_sleep_ns(const struct collector *collector);
