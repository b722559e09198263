/* The way to the host: frames queue for standard output, and standard input says when to stop. */
#pragma once

#include <poll.h>

#include "base/error.h"
#include "base/vector.h"
#include "perfdata/wire/stream.h"

typedef VECTOR(struct pollfd) poll_list;

/* Greets the host. From here on, SIGINT, SIGTERM and SIGHUP ask to stop. */
void link_open(void);
/* These never block and never drop a frame. */
void link_send(enum frame_kind kind, struct bytes payload);
void link_send_number(enum frame_kind kind, uint32_t number);
void link_send_status(uint64_t samples, uint64_t lost_samples, uint64_t elapsed_ns);
void link_note(const char *format, ...) PRINTF_LIKE(1, 2);
void link_warning(const char *format, ...) PRINTF_LIKE(1, 2);

/* Waits for the link or for `others` (which may be NULL), and moves what it can. */
void link_poll(poll_list *others, int timeout_ms);
/* Whether the queue is short enough for more. Waits for that until the deadline. */
bool link_has_room(uint64_t deadline_ns);
/* Whether the queue has taken all the memory that the device can spare for it. */
bool link_is_over_budget(void);
/* The host asked, or has gone. */
bool link_should_stop(void);

/* Sends the end, or else the error, which it destroys, and waits until all has gone out. */
void link_close(struct error *error);
