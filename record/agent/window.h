/*
 * The flight recorder's memory. It takes the frames that would have gone to the host, in slices of
 * whole rounds. Each slice is packed on its own, so the oldest can go at any time. What a later
 * capture needs of it stays in `struct past`.
 */
#pragma once

#include "perfdata/wire/request.h"
#include "perfdata/wire/stream.h"

/* How far the recording had come. */
struct progress {
	uint64_t time_ns, samples, lost_samples;
};

struct records;
struct window;

/* From here on, `records` go into the window, and own it. */
struct window *window_create(const struct request *request, struct records *records);
void window_start(struct window *window, uint64_t start_ns);
void window_add(struct window *window, enum frame_kind kind, struct bytes payload);
/* All that happened before `progress.time_ns` has been added. */
void window_end_round(struct window *window, struct progress progress);

/* Keeps what led up to this time until the next capture, as far as the budget allows. 0 is none. */
void window_hold(struct window *window, uint64_t time_ns);
/* Whether what came since is crowding that out. */
bool window_is_crowded(const struct window *window);
/* Whether it no longer reaches back to the start of the recording. */
bool window_has_moved(const struct window *window);
/* Sends a capture, and waits for the link to take it. It ends with what waits in `closing`. */
void window_send(struct window *window, const char *cause, struct records *closing,
		 struct progress end);
void window_destroy(struct window *window);
