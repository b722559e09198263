/*
 * Notices processes that the kernel stops sampling. When a program gains privilege at exec, the
 * kernel closes the events that were following the process, and writes a record as if it had ended.
 */
#pragma once

#include "base/cursor.h"
#include "base/string_table.h"
#include "perfdata/wire/notes_writer.h"
#include "perfdata/wire/request.h"

struct privileged {
	id_list untold; /* pids */
	struct string_table told_names;
	uint64_t count;
};

/* Takes the body of an exit record, where the events follow tasks and not CPUs. */
void privileged_check_exit(struct privileged *privileged, struct cursor exit);
/* Warns of those seen since the last call. A process gets its new name just after the record. */
void privileged_tell(struct privileged *privileged, struct note_writer *notes);
void privileged_release(struct privileged *privileged);
