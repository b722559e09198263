#pragma once

#include "request.h"

/* Makes one recording and sends it over the link, which must be open. */
MUST_CHECK struct error *capture_run(const struct request *request);
