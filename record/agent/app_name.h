/* Android names an app's process after the last 15 characters of its package, and argv[0] in full.
 */
#pragma once

#include "records.h"

/* Writes a COMM record. An app's first thread gets the whole name. */
void app_name_put_comm(struct records *records, const struct origin *origin, const char *comm);
