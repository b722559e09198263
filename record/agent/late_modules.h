/* Records the modules that load during a recording, and the names in those that samples hit. */
#pragma once

#include "kernel_maps.h"
#include "proc.h"

/* Set the first member, and leave the rest zero. */
struct late_modules {
	struct kernel_maps *maps;

	VECTOR(struct late_module) list;
	struct arena names;
	uint64_t event_count, looked_ns;
	struct line_reader kallsyms;
};

/* Call it in each round before the samples are sent, so that they follow their mappings. */
void late_modules_look(struct late_modules *late, struct records *records);
/* Returns whether the address is in one of them. */
bool late_modules_hit(struct late_modules *late, uint64_t runtime_addr);
/* Reads kallsyms until the deadline, and notes the names. Returns whether work is left. */
bool late_modules_work(struct late_modules *late, struct note_writer *notes, uint64_t deadline_ns);
void late_modules_release(struct late_modules *late);
