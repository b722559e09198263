/* Queues frames for the host, and listens for its heartbeat and its request to stop. */
#include "link.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "memory_budget.h"
#include "perfdata/wire/writer_fields.h"

/* The host speaks every second. A link that drops without a word must not leave us running. */
#define HOST_SILENCE_LIMIT_NS (60 * NS_PER_SECOND)

enum {
	QUEUE_LIMIT = 64 << 10,
	PIPE_SIZE = 1 << 20,
	WAIT_STEP_MS = 100
};

static struct buffer queue;
static size_t sent; /* from the front of the queue */
static size_t budget;
static int original_flags;
static uint64_t last_look_ns, silent_ns;
static bool input_has_ended, is_broken;
static volatile sig_atomic_t stop_was_asked;

static void ask_to_stop(int number UNUSED)
{
	stop_was_asked = true;
}

void link_open(void)
{
	struct sigaction action = { .sa_handler = ask_to_stop, .sa_flags = SA_RESTART }, hangup;

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
	signal(SIGPIPE, SIG_IGN);
	original_flags = fcntl(STDOUT_FILENO, F_GETFL);
	fcntl(STDOUT_FILENO, F_SETFL, original_flags | O_NONBLOCK);
	budget = memory_budget_for_link(memory_state_read());
	/* On a busy machine, the reader may get a turn only now and then. */
	fcntl(STDOUT_FILENO, F_SETPIPE_SZ, (int)MIN(budget, PIPE_SIZE));
	last_look_ns = monotonic_ns();
	link_send_number(FRAME_HELLO, STREAM_VERSION);
}

static void write_queue(void)
{
	while (!is_broken && sent < queue.size) {
		ssize_t written = write(STDOUT_FILENO, queue.data + sent, queue.size - sent);

		if (written <= 0) {
			is_broken = written < 0 && errno != EAGAIN && errno != EINTR;
			break;
		}
		sent += written;
	}
	if (is_broken)
		sent = queue.size;
	if (sent >= queue.size - sent) {
		buffer_drop_front(&queue, sent);
		sent = 0;
	}
}

void link_send(enum frame_kind kind, struct bytes payload)
{
	stream_put_frame(&queue, kind, payload);
	write_queue();
}

void link_send_status(uint64_t samples, uint64_t lost_samples, uint64_t elapsed_ns)
{
	AUTO_BUFFER payload = { 0 };
	struct field_writer out = fields_little_endian(&payload);

	put_u64(out, samples);
	put_u64(out, lost_samples);
	put_u64(out, elapsed_ns);
	put_u64(out, memory_state_read().spare);
	link_send(FRAME_STATUS, buffer_bytes(&payload));
}

void link_send_number(enum frame_kind kind, uint32_t number)
{
	AUTO_BUFFER payload = { 0 };

	put_u32(fields_little_endian(&payload), number);
	link_send(kind, buffer_bytes(&payload));
}

static PRINTF_LIKE(2, 0) void send_text(enum frame_kind kind, const char *format, va_list arguments)
{
	AUTO_BUFFER text = { 0 };

	buffer_vprintf(&text, format, arguments);
	link_send(kind, buffer_bytes(&text));
}

void link_note(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	send_text(FRAME_NOTE, format, arguments);
	va_end(arguments);
}

void link_warning(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	send_text(FRAME_WARNING, format, arguments);
	va_end(arguments);
}

static void read_input(void)
{
	char input[256];
	ssize_t got = read(STDIN_FILENO, input, sizeof(input));

	if (got > 0)
		silent_ns = 0;
	else
		input_has_ended = got == 0 || (errno != EAGAIN && errno != EINTR);
	if (input_has_ended || (got > 0 && memchr(input, STREAM_STOP[0], got)))
		stop_was_asked = true;
}

void link_poll(poll_list *others, int timeout_ms)
{
	AUTO_FREE poll_list alone = { 0 };
	poll_list *polled = others ? others : &alone;
	size_t first = polled->count;

	vector_push(polled, (struct pollfd){ input_has_ended ? -1 : STDIN_FILENO, POLLIN, 0 });
	vector_push(polled, (struct pollfd){ queue.size ? STDOUT_FILENO : -1, POLLOUT, 0 });
	poll(polled->items, polled->count, timeout_ms);
	uint64_t now_ns = monotonic_ns();

	/* Time for which we were suspended, as by Ctrl-Z, does not count. */
	silent_ns += MIN(now_ns - last_look_ns, NS_PER_SECOND);
	last_look_ns = now_ns;
	if (polled->items[first].revents)
		read_input();
	is_broken |= silent_ns > HOST_SILENCE_LIMIT_NS;
	polled->count = first;
	write_queue();
}

bool link_has_room(uint64_t deadline_ns)
{
	for (uint64_t now_ns; queue.size - sent > QUEUE_LIMIT;) {
		if ((now_ns = monotonic_ns()) >= deadline_ns)
			return false;
		link_poll(NULL, MIN((deadline_ns - now_ns) / NS_PER_MS + 1, WAIT_STEP_MS));
	}
	return true;
}

bool link_is_over_budget(void)
{
	return queue.size - sent > budget;
}

bool link_should_stop(void)
{
	return stop_was_asked || is_broken;
}

static enum stream_failure failure_of(const struct error *error)
{
	if (error->kind == ERROR_USAGE)
		return STREAM_BAD_USAGE;
	if (error->errnum == ENOSYS)
		return STREAM_NO_PERF_EVENTS;
	return error->errnum == EACCES || error->errnum == EPERM ? STREAM_REFUSED : STREAM_FAILED;
}

void link_close(struct error *error)
{
	AUTO_BUFFER payload = { 0 };
	struct field_writer out = fields_little_endian(&payload);

	if (error) {
		put_u32(out, failure_of(error));
		put_string(out, error->message);
		put_string(out, error->advice ? error->advice : "");
	}
	link_send(error ? FRAME_FAILURE : FRAME_END, buffer_bytes(&payload));
	error_destroy(error);
	while (queue.size)
		link_poll(NULL, WAIT_STEP_MS);
	fcntl(STDOUT_FILENO, F_SETFL, original_flags);
	buffer_release(&queue);
}
