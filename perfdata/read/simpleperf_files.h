/* The symbols that simpleperf embeds for each file that was hit: packed, or as protobuf. */
#pragma once

#include "attachments.h"

/* Takes one file off the table. Returns false if it is damaged. */
bool simpleperf_file_take(struct cursor *table, bool is_protobuf, struct symbol_storage *storage,
			  struct symbols_event *event);

/* Takes an entry off the list of the files that were kept for unwinding, and the file off `files`.
 */
bool simpleperf_embedded_file_take(struct cursor *list, struct cursor *files,
				   struct symbol_storage *storage, struct contents_event *event);
