/* The agent's side of `perfrig cpu`, which needs no perf events. */
#pragma once

#include "perfdata/wire/request.h"

/* Sends the CPU times in /proc twice a second, until the time is up or the host says to stop. */
MUST_CHECK struct error *cpu_watch(const struct request *request);
