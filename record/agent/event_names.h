/* Turns an event's name into its attribute. */
#pragma once

#include "base/error.h"
#include "perf_abi.h"

/*
 * Sets the type, the config and the modifiers from one of perf's event names, such as "cycles:u".
 * Gives the length of the name without its modifiers.
 */
MUST_CHECK struct error *event_name_parse(const char *name, struct attributes *attributes,
					  size_t *base_length);
