/* The recorder's end of perfrig/marker.h. */
#pragma once

#include "link.h"
#include "records.h"
#include "triggers.h"

/* All zeros is a channel that is not listening. */
struct markers {
	poll_list sockets; /* The first one listens. */
	uint64_t second_start_ns, taken_this_second;
	uint64_t drops;
	struct triggers *triggers; /* If set, they are told of each marker. */
};

/* Warns if it cannot. */
void markers_listen(struct markers *markers);
/* Returns how long the poll may last, at most `timeout_ms`, for no sender's queue to fill. */
int markers_add_to_poll(const struct markers *markers, poll_list *polled, int timeout_ms);
/* Notes what has arrived. Call it between rounds. */
void markers_collect(struct markers *markers, struct note_writer *notes);
void markers_release(struct markers *markers);

/* Sends an instant to every recording on this machine. Returns whether there is one. */
bool markers_send(const char *name);
