/* Holds the newest frames within a span of time and a budget of memory, and sends them as a
 * capture. */
#include "window.h"

#include "link.h"
#include "past.h"

#define LONGEST_SLICE_NS NS_PER_SECOND

enum {
	/* A slice ends at this part of the span or of the budget. */
	SLICE_DIVISOR = 32,
	/* The frames get at least this part of the budget, and so does the time after a trigger. */
	RESERVE_DIVISOR = 4,
	JIT_DIVISOR = 2,
	ALLOCATOR_OVERHEAD = 24,
	/* Frames differ in size, so freed ones leave holes. This much of each megabyte can be used.
	 */
	USABLE_PER_MB = 875000,
};

struct held_frame {
	struct held_frame *next;
	uint32_t kind, size;
	uint64_t payload[]; /* Records are read in place, so it is aligned. */
};

struct slice {
	struct slice *next;
	struct progress start;
	struct held_frame *first, *last;
	size_t size;
};

struct window {
	struct records *records;
	uint64_t span_ns, memory_mb;
	size_t budget, size;
	struct buffer header;
	struct past past;
	struct slice *oldest, *newest;
	uint64_t start_ns, held_ns; /* the second is 0 unless a trigger has fired */
	size_t size_since_held;
	bool was_cut_short; /* The last slice that went did so for want of room. */
};

struct window *window_create(const struct request *request, struct records *records)
{
	struct window *window = xcalloc(1, sizeof(*window));

	window->records = records;
	window->span_ns = request_window_ns(request);
	window->memory_mb = request->memory_mb ?: REQUEST_DEFAULT_MEMORY_MB;
	window->budget =
		(MAX(window->memory_mb, REQUEST_AGENT_MB + 1) - REQUEST_AGENT_MB) * USABLE_PER_MB;
	window->past.census.has_ids = records->has_ids;
	window->oldest = window->newest = xcalloc(1, sizeof(struct slice));
	return records->window = window;
}

void window_start(struct window *window, uint64_t start_ns)
{
	window->start_ns = window->oldest->start.time_ns = start_ns;
}

static struct bytes payload_of(const struct held_frame *frame)
{
	return (struct bytes){ (const uint8_t *)frame->payload, frame->size };
}

static struct slice *free_slice(struct slice *slice)
{
	struct slice *next = slice->next;

	while (slice->first) {
		struct held_frame *frame = slice->first;

		slice->first = frame->next;
		free(frame);
	}
	free(slice);
	return next;
}

static void retire_oldest(struct window *window, bool is_for_room)
{
	window->was_cut_short = is_for_room;
	for (const struct held_frame *frame = window->oldest->first; frame; frame = frame->next)
		if (frame->kind == FRAME_RECORDS)
			past_add(&window->past, payload_of(frame));
	window->size -= window->oldest->size;
	window->oldest = free_slice(window->oldest);
	past_advance(&window->past, window->oldest->start.time_ns, window->budget / JIT_DIVISOR);
}

static size_t room_for_frames(const struct window *window)
{
	size_t reserve = window->budget / RESERVE_DIVISOR;

	return window->budget - MIN(past_size(&window->past), window->budget - reserve);
}

void window_add(struct window *window, enum frame_kind kind, struct bytes payload)
{
	size_t size = sizeof(struct held_frame) + payload.size + ALLOCATOR_OVERHEAD;
	struct slice *slice = window->newest;

	if (kind == FRAME_HEADER) {
		buffer_append(&window->header, payload.data, payload.size);
		return;
	}
	while (window->oldest != slice && window->size + size > room_for_frames(window))
		retire_oldest(window, true);
	struct held_frame *frame = xmalloc(sizeof(*frame) + payload.size);

	*frame = (struct held_frame){ NULL, kind, payload.size };
	memcpy(frame->payload, payload.data, payload.size);
	*(slice->last ? &slice->last->next : &slice->first) = frame;
	slice->last = frame;
	slice->size += size;
	window->size += size;
	window->size_since_held += size;
}

void window_end_round(struct window *window, struct progress progress)
{
	struct slice *slice = window->newest;
	uint64_t end_ns = window->held_ns ?: progress.time_ns;

	if (slice->size < window->budget / SLICE_DIVISOR &&
	    progress.time_ns <
		    slice->start.time_ns + MIN(window->span_ns / SLICE_DIVISOR, LONGEST_SLICE_NS))
		return;
	records_flush(window->records);
	window->records->packer.samples = 0;
	window->newest = slice->next =
		xmemdup(&(struct slice){ .start = progress }, sizeof(*slice));
	while (window->oldest->next &&
	       window->oldest->next->start.time_ns + window->span_ns <= end_ns)
		retire_oldest(window, false);
}

void window_hold(struct window *window, uint64_t time_ns)
{
	if (time_ns != window->held_ns)
		window->size_since_held = 0;
	window->held_ns = time_ns;
}

bool window_is_crowded(const struct window *window)
{
	return window->held_ns &&
	       window->size_since_held > room_for_frames(window) / RESERVE_DIVISOR;
}

bool window_has_moved(const struct window *window)
{
	return window->oldest->start.time_ns != window->start_ns;
}

static void tell_what_is_missing(const struct window *window, uint64_t end_ns,
				 struct note_writer *notes)
{
	uint64_t start_ns = window->oldest->start.time_ns;
	uint64_t trigger_ns = MAX(window->held_ns ?: end_ns, start_ns);

	if (window->past.lacks_jit_names)
		link_warning("the JIT maps outgrew their half of the memory budget, so the oldest "
			     "generated code has no names.\nRaise --memory.");
	if (past_size(&window->past) + room_for_frames(window) > window->budget)
		link_warning(
			"the names of tasks and files take %.1f MB, which put the agent over its "
			"budget.\nRecord fewer processes, or raise --memory.",
			(double)past_size(&window->past) / 1e6);
	if (!window->was_cut_short || trigger_ns - start_ns >= window->span_ns)
		return;
	link_warning("the budget of %" PRIu64 " MB held only %.2f s of the %g s window.\n"
		     "Raise --memory, or record less.",
		     window->memory_mb, (double)(trigger_ns - start_ns) / NS_PER_SECOND,
		     (double)window->span_ns / NS_PER_SECOND);
	note_number_fact(notes, FACT_WINDOW_NS, window->span_ns);
	note_number_fact(notes, FACT_WINDOW_HELD_NS, trigger_ns - start_ns);
}

static void send_head(struct window *window, const char *cause, uint64_t end_ns)
{
	CLEANUP(records_release) struct records head;

	records_init(&head, window->records->has_ids);
	link_send(FRAME_HEADER, buffer_bytes(&window->header));
	note_text_fact(&head.notes, FACT_TRIGGER, cause);
	tell_what_is_missing(window, end_ns, &head.notes);
	note_event(&head.notes,
		   &(struct event){ .kind = EVENT_SPAN, .time_ns = window->oldest->start.time_ns });
	past_put(&window->past, &head);
}

static void send_slice(struct window *window, const struct slice *slice)
{
	AUTO_BUFFER copy = { 0 };

	link_send(FRAME_FRESH_PACKING, buffer_bytes(&copy));
	for (const struct held_frame *frame = slice->first; frame; frame = frame->next) {
		buffer_truncate(&copy, 0);
		buffer_append(&copy, frame->payload, frame->size);
		if (frame->kind == FRAME_RECORDS)
			past_discount_losses(&window->past, &copy);
		link_send(frame->kind, buffer_bytes(&copy));
		link_has_room(UINT64_MAX);
	}
}

void window_send(struct window *window, const char *cause, struct records *closing,
		 struct progress end)
{
	AUTO_BUFFER figures = { 0 };
	struct field_writer out = fields_little_endian(&figures);

	records_flush(window->records);
	struct progress start = window->oldest->start;

	link_send(FRAME_CAPTURE_START, buffer_bytes(&figures));
	send_head(window, cause, end.time_ns);
	for (const struct slice *slice = window->oldest; slice; slice = slice->next)
		send_slice(window, slice);
	records_flush(closing);
	put_u64(out, end.samples - start.samples);
	put_u64(out, end.lost_samples - start.lost_samples);
	put_u64(out, end.time_ns - start.time_ns);
	link_send(FRAME_CAPTURE_END, buffer_bytes(&figures));
	window->held_ns = 0;
}

void window_destroy(struct window *window)
{
	if (!window)
		return;
	while (window->oldest)
		window->oldest = free_slice(window->oldest);
	past_release(&window->past);
	buffer_release(&window->header);
	free(window);
}
