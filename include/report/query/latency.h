/* How long markers' intervals, wake-ups, system calls or interrupts took, by name and command. */
#pragma once

#include "report/query/filter.h"

enum latency_kind {
	LATENCY_MARKER,
	LATENCY_WAKEUP,
	LATENCY_SYSCALL,
	LATENCY_IRQ,
	LATENCY_KIND_COUNT,
};

enum latency_order {
	LATENCY_BY_MAX,
	LATENCY_BY_TOTAL,
	LATENCY_BY_COUNT,
};

struct latency_query {
	enum latency_kind kind;
	enum latency_order order;
	const struct filter *filter;
	string_list names; /* only these, if there are any */
};

/* Bucket N counts what took at least 2^N ns and less than twice that. The first also has 0. */
#define LATENCY_BUCKETS 64

struct latency_case {
	uint64_t start_ns, length_ns;
	uint32_t tid, cpu;
};

struct latency_row {
	const char *name, *comm;		  /* An interrupt is no command's, and has "". */
	uint64_t count, total_ns, p50_ns, p99_ns; /* Percentiles are by nearest rank. */
	struct latency_case worst;
	uint32_t histogram[LATENCY_BUCKETS];
};

struct latency {
	const struct latency_query *query;
	VECTOR(struct latency_row) rows;
	/* What passed the filters, and is in no row: */
	uint64_t doubtful_count;   /* Events were lost during it, so its ends may not be a pair. */
	uint64_t unfinished_count; /* One of its ends lies outside the recording. */
	struct latency_case longest_unfinished;
	const char *longest_unfinished_name;
	uint64_t unplaced_calls; /* system calls of programs that may be of 32 or 64 bits */
	bool has_loss;
	bool has_unplaced_loss; /* Something is missing, and nothing says when. */
	struct string_table strings;
};

struct latency_meter;

/* Asks `loading` for what the query needs. Load a profile with it, and then finish. */
struct latency_meter *latency_meter_create(const struct latency_query *query,
					   struct profile_options *loading);

/* Fails, and says how to record, if the recording cannot answer. `input` names it. */
MUST_CHECK struct error *latency_meter_finish(struct latency_meter *meter,
					      const struct profile *profile, const char *input,
					      struct latency *latency);

void latency_meter_destroy(struct latency_meter *meter);
DEFINE_AUTO(latency_meter)

void latency_release(struct latency *latency);
#define AUTO_LATENCY CLEANUP(latency_release) struct latency
