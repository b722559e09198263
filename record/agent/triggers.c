/* Follows one marker's intervals, and listens for `perfrig mark` and for the signal. */
#include "triggers.h"

#include <signal.h>

#define AFTERMATH_NS (500 * NS_PER_MS)
/* A capture waits this long for the end of an interval that is overdue. */
#define LONGEST_AFTERMATH_NS (2 * NS_PER_SECOND)

enum {
	MAX_OPEN_INTERVALS = 4096
};

/* One inside another of the same name is a part of that one. */
struct open_interval {
	uint32_t pid, tid;
	uint64_t start_ns, depth;
	bool has_fired;
};

static volatile sig_atomic_t was_signalled;

static void take_signal(int number UNUSED)
{
	was_signalled = true;
}

void triggers_arm(struct triggers *triggers, const struct request *request)
{
	struct sigaction action = { .sa_handler = take_signal, .sa_flags = SA_RESTART };

	triggers->request = request;
	sigaction(SIGUSR2, &action, NULL);
}

/* What fires while a capture is coming is a part of that capture. */
static PRINTF_LIKE(3, 4) void fire(struct triggers *triggers, uint64_t time_ns, const char *format,
				   ...)
{
	va_list arguments;

	if (triggers->fired_ns)
		return;
	triggers->fired_ns = MAX(time_ns, 1);
	buffer_truncate(&triggers->cause, 0);
	va_start(arguments, format);
	buffer_vprintf(&triggers->cause, format, arguments);
	va_end(arguments);
}

static uint64_t limit_of(const struct triggers *triggers, const struct open_interval *interval)
{
	return interval->start_ns + triggers->request->interval_ns;
}

static void check_interval(struct triggers *triggers, struct open_interval *interval,
			   uint64_t time_ns)
{
	const struct request *request = triggers->request;

	if (interval->has_fired || time_ns < limit_of(triggers, interval))
		return;
	interval->has_fired = true;
	fire(triggers, limit_of(triggers, interval),
	     "an interval of '%s' lasted %g ms in thread %" PRIu32, request->trigger,
	     (double)request->interval_ns / NS_PER_MS, interval->tid);
}

static void close_interval(struct triggers *triggers, struct open_interval *interval)
{
	*interval = triggers->open.items[--triggers->open.count];
}

static void follow_interval(struct triggers *triggers, const struct event *event)
{
	bool begins = event->marker.phase == MARKER_BEGIN;

	vector_for_each (interval, &triggers->open) {
		if (interval->tid != event->tid || interval->pid != event->pid)
			continue;
		check_interval(triggers, interval, event->time_ns);
		if (begins)
			interval->depth++;
		else if (!--interval->depth)
			close_interval(triggers, interval);
		return;
	}
	if (begins && triggers->open.count < MAX_OPEN_INTERVALS)
		vector_push(&triggers->open, (struct open_interval){ event->pid, event->tid,
								     event->time_ns, .depth = 1 });
}

void triggers_see_marker(struct triggers *triggers, const struct event *event)
{
	const struct marker_event *marker = &event->marker;
	const struct request *request = triggers->request;

	if (strcmp(marker->comm, TRIGGER_COMM) == 0)
		fire(triggers, event->time_ns, "perfrig mark sent '%s'", marker->name);
	if (!request->trigger || strcmp(marker->name, request->trigger) != 0)
		return;
	if (request->awaits_interval && marker->phase != MARKER_INSTANT)
		follow_interval(triggers, event);
	else if (!request->awaits_interval && marker->phase != MARKER_END)
		fire(triggers, event->time_ns, "thread %" PRIu32 " sent the marker '%s'",
		     event->tid, marker->name);
}

void triggers_see_drops(struct triggers *triggers, uint32_t pid)
{
	for (size_t i = triggers->open.count; i--;)
		if (triggers->open.items[i].pid == pid)
			close_interval(triggers, &triggers->open.items[i]);
}

void triggers_look(struct triggers *triggers, uint64_t time_ns)
{
	if (was_signalled) {
		was_signalled = false;
		fire(triggers, time_ns, "the agent got SIGUSR2");
	}
	for (size_t i = triggers->open.count; i--;) {
		struct open_interval *interval = &triggers->open.items[i];

		check_interval(triggers, interval, time_ns);
		/* It is given up, or else the thread's later intervals would pass for parts of it.
		 */
		if (time_ns >= limit_of(triggers, interval) + LONGEST_AFTERMATH_NS)
			close_interval(triggers, interval);
	}
}

bool triggers_are_due(const struct triggers *triggers, uint64_t time_ns)
{
	bool awaits_end = false;

	vector_for_each (interval, &triggers->open)
		awaits_end |= limit_of(triggers, interval) == triggers->fired_ns;
	return triggers->fired_ns && !awaits_end && time_ns >= triggers->fired_ns + AFTERMATH_NS;
}

void triggers_release(struct triggers *triggers)
{
	vector_release(&triggers->open);
	buffer_release(&triggers->cause);
}
