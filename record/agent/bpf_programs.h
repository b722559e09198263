/*
 * Records where BPF programs lie. The kernel tells only of those that a recorded task loads, and
 * a program runs in whichever task trips it.
 */
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "records.h"

/* All zeros is a start. */
struct bpf_programs {
	VECTOR(struct bpf_function) functions; /* by their programs' ids */
	uint32_t last_id;
	uint64_t looked_ns, checked_ns;
};

/* Call it in each round before the samples are sent. It needs root, and does nothing without. */
void bpf_programs_look(struct bpf_programs *programs, struct records *records);
void bpf_programs_release(struct bpf_programs *programs);
