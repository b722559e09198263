/* Empties the rings, one round at a time. */
#pragma once

#include "jit_maps.h"
#include "kernel_code.h"
#include "markers.h"
#include "mmap_writer.h"
#include "sampler.h"
#include "scheduling.h"

struct collector {
	struct sampler sampler;
	struct records records;
	struct mmap_writer mmaps;
	struct kernel_code *kernel_code;
	struct jit_maps jit_maps;
	struct markers markers;
	struct scheduling scheduling;
	struct buffer scratch;
	size_t stack_pointer_index; /* among a sample's registers */
	size_t rounds;
	uint64_t samples, lost_samples, lost_names;
};

/* Samples that the link has no room for by the deadline are dropped, and counted. */
void collector_run_round(struct collector *collector, uint64_t deadline_ns);
void collector_release(struct collector *collector);
