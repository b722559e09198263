/*
 * The fading profile of an endless stream. A profile only ever grows, so now and then it is made
 * anew from the stream's recent part.
 */
#pragma once

#include "perfdata/backlog/backlog.h"
#include "report/profile/builder.h"

/* The caller fills in the first four members, and zeroes the rest. */
struct live_profile {
	const char *name;
	const struct profile_options *options;
	double fade_factor; /* what is left of a sample's weight one table later */
	uint64_t table_ns;

	struct profile *profile; /* Only reading and updating change or replace it. */
	bool stream_has_ended;	 /* for the caller to set */
	bool is_outdated;	 /* The same: it has the next table made anew, with new files. */

	struct profile_builder *builder;
	struct backlog *backlog;
	uint64_t next_part, table, faded_table, now_ns, renewed_ns;
	bool has_read_all;
};

MUST_CHECK struct error *live_profile_start(struct live_profile *live);
/* Takes what a session's sink takes, and when it came, counted from the start. */
void live_profile_add(struct live_profile *live, struct bytes records, uint64_t elapsed_ns);
/* Reads what was added. After a long gap, only the recent samples are in the profile. */
MUST_CHECK struct error *live_profile_read(struct live_profile *live);
/* Reads, and makes the profile fit to be queried. */
MUST_CHECK struct error *live_profile_update(struct live_profile *live);

/* Makes all that was added so far one table older, as of the next update. */
static inline void live_profile_age(struct live_profile *live)
{
	live->table++;
}

/* Appends the stream's recent part, as a whole pipe-mode recording. */
void live_profile_put_recent(const struct live_profile *live, struct buffer *recording);

void live_profile_release(struct live_profile *live);
#define AUTO_LIVE_PROFILE CLEANUP(live_profile_release) struct live_profile
