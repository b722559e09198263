/* Empties the rings, one round at a time. */
#pragma once

#include "jit_maps.h"
#include "kernel_code.h"
#include "markers.h"
#include "scheduling.h"
#include "tracking.h"

/* The totals that the recording has been told. */
struct noted_losses {
	uint64_t switches, task_records, trace_events, unsampled_ns;
};

struct collector {
	struct sampler sampler;
	struct records records;
	struct tracking tracking;
	struct kernel_code *kernel_code;
	struct jit_maps jit_maps;
	struct markers markers;
	struct scheduling scheduling;
	struct buffer scratch;
	size_t stack_pointer_index; /* among a sample's registers */
	size_t rounds;
	uint64_t round_start_ns; /* What happened before it has been taken. */
	bool has_stopped;
	uint64_t samples, lost_samples, lost_switches, lost_trace_events;
	uint64_t unsampled_ns; /* the most that CPUs ran between coming online and being recorded */
	struct noted_losses noted;
};

/* Samples that the link has no room for by the deadline are dropped, and counted. */
void collector_run_round(struct collector *collector, uint64_t deadline_ns);
/*
 * Switches the events off, takes what is left, and counts the losses that are still untold. Waits
 * at most `wait_ns` for the link. Gives the time at which sampling ended.
 */
uint64_t collector_stop(struct collector *collector, uint64_t wait_ns);
void collector_release(struct collector *collector);
