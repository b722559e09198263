/* The two files in which a JIT names its code. */
#pragma once

#include "range_table.h"

/* Adds the "START SIZE name" lines of a perf-PID.map, cutting up the text. Others are skipped. */
void jit_map_parse(char *text, struct range_table *table);

/* No process has code up here. A load's number follows this bit, and the low half is an offset. */
#define JIT_LOAD_BIT (UINT64_C(1) << 63)

struct jit_dump {
	struct range_table code;
	/* By range number. Each load has addresses of its own, so that one name never hides
	 * another. */
	VECTOR(struct symbol) loads;
	bool has_cycle_times; /* Its times are the processor's counter, not CLOCK_MONOTONIC. */
};

/* Keeps what precedes any damage. Fails if the bytes are no jitdump. */
bool jit_dump_parse(struct bytes file, struct jit_dump *dump);
/* The address within its load, or `runtime_addr` if no load has it. */
uint64_t jit_dump_offset(struct jit_dump *dump, uint64_t runtime_addr, enum range_choice choice,
			 uint64_t time_ns);
void jit_dump_release(struct jit_dump *dump);
