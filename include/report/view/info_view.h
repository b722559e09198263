/* What a recording is and holds: its header, sources, counts and build-ids. */
#pragma once

#include "perfdata/read/recording.h"
#include "report/view/table.h"

/* Reads the recording to its end. The caller checks the stream for write errors. */
MUST_CHECK struct error *info_view_print(struct recording *recording, enum table_format format,
					 FILE *stream);
