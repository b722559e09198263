/* One recording, as the device makes it. */
#pragma once

#include "perfdata/wire/request.h"

/* Makes one recording and sends it over the link, which must be open. */
MUST_CHECK struct error *capture_run(const struct request *request);
