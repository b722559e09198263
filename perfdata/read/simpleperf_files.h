/* The symbols that simpleperf embeds for each file that was hit: packed, or as protobuf. */
#pragma once

#include "attachments.h"

/* Takes one file off the table. Returns false if it is damaged. */
bool simpleperf_file_take(struct cursor *table, bool is_protobuf, struct symbol_storage *storage,
			  struct symbols_event *event);
