/*
 * Books each nanosecond of an interval to one trail: the chain of threads that held it up.
 *
 *     callback   --run--|------------- blocked -------------|--run--
 *     saver      --run------|------ blocked ------|---run---^ wakes callback
 *                                                 ^ a timer wakes saver
 *
 * Here the wait goes to two trails: "callback blocked, saver running" and "callback blocked, saver
 * blocked until a timer". Only the thread that ended a wait is followed, and only for that wait's
 * time, so no bystander gets into a trail.
 */
#pragma once

#include "sites.h"

#define NO_TRAIL UINT32_MAX

enum interval_group {
	GROUP_SLOW,
	GROUP_ORDINARY,
	GROUP_COUNT,
};

/* One thread, after those of the trail `parent`. It has no padding, so it compares as bytes. */
struct trail_link {
	const char *interrupt;
	uint32_t parent, track, place;
	uint8_t state; /* enum why_cause */
	uint8_t end;   /* enum why_end; it counts only in a trail's last link */
	uint8_t priority;
	bool is_unborn;
};

struct trail {
	struct trail_link link;
	uint64_t ns[GROUP_COUNT];
	uint64_t tick_count[GROUP_COUNT];
};

/* The caller sets the first two members, and zeroes the rest. */
struct ledger {
	const struct schedule *schedule;
	struct site_table *sites;

	VECTOR(struct trail) trails; /* A parent comes before its children. */
	struct hash_index index;
	VECTOR(size_t) recent_turns; /* by track */
	/* Where a trail ends in a running thread: how many samples it has, by trail and place. */
	struct hash_map ticks[GROUP_COUNT];
	struct hash_map slow_shares; /* nanoseconds, by trail and by the slow interval's number */
};

/* Fills in the interval's `cause_ns`. `number` counts the group's intervals. */
void ledger_book(struct ledger *ledger, struct why_interval *interval, enum interval_group group,
		 size_t number);

void ledger_release(struct ledger *ledger);
