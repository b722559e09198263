/* `perfrig stat`, on the device. */
#pragma once

#include "perfdata/wire/request.h"

/* Sends a FRAME_COUNTS for each run. */
MUST_CHECK struct error *counting_run(const struct request *request);
