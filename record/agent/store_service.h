/* The device's side of `perfrig collect`. */
#pragma once

#include "perfdata/wire/request.h"

MUST_CHECK struct error *store_serve(const struct request *request);
