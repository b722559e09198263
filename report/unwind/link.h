/*
 * Checks one link of a stack against the machine code: can the call before a return address have
 * led to the frame that it is said to have made? Tables, analysis, frame pointers and scans all
 * answer to it, since each can pick up a return address that an earlier call left behind.
 *
 *     run:    bl  less        run's lr still points here after less has returned
 *             bx  r3          a sample here, unwound by lr, gives the link "run called run"
 *     less:   ...             but nothing leads from less to that address, so it is impossible
 *             pop {r4, pc}
 */
#pragma once

#include "site.h"

/* From the worst to the best. */
enum link {
	LINK_IMPOSSIBLE,
	LINK_UNLIKELY, /* It calls something else, which may go anywhere by a computed jump. */
	LINK_POSSIBLE, /* It calls through a pointer, or the code cannot be read. */
	LINK_SHOWN,
};

enum link link_judge_uncached(struct sites *sites, const struct address_space *space,
			      struct reach *called, struct site *callee);

/* `caller` must follow a call. A `callee` outside all code is NULL. */
static inline enum link link_judge(struct sites *sites, const struct address_space *space,
				   const struct site *caller, struct site *callee)
{
	if (!caller->called || !callee)
		return LINK_POSSIBLE;
	if (likely(callee->last_called == caller->called))
		return callee->last_link;
	return link_judge_uncached(sites, space, caller->called, callee);
}

/* Whether one frame is enough between the two: what is `called` may itself call the callee. */
bool link_may_pass_through(struct sites *sites, const struct address_space *space,
			   struct reach *called, struct site *callee);
