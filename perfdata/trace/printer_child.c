/* Runs libtraceevent over payloads, and ends the process if it stops making progress. */
#include "printer_child.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <traceevent/event-parse.h>
#include <unistd.h>

/* Of CPU time, so a loaded machine changes nothing. A real format prints thousands in a tick. */
#define TICK_US 200000
#define LEAST_PAYLOADS_PER_TICK 20
#define MOST_SLOW_TICKS 2

#define MAX_TEXT_SIZE (256 << 10)
/* A format may index past its payload. It then finds zeros, and nothing of ours. */
#define PADDED_PAYLOAD_SIZE (256 << 10)

static volatile sig_atomic_t printed_since_tick, slow_ticks, is_naming;

static void check_progress(int signal_number UNUSED)
{
	bool is_slow = printed_since_tick < LEAST_PAYLOADS_PER_TICK && !is_naming;

	printed_since_tick = 0;
	slow_ticks = is_slow ? slow_ticks + 1 : 0;
	if (slow_ticks > MOST_SLOW_TICKS)
		_exit(EXIT_FAILURE);
}

/* Its death is expected and handled, so it leaves no core and says nothing. */
static void prepare_process(void)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGPIPE };
	struct itimerval timer = { { .tv_usec = TICK_US }, { .tv_usec = TICK_US } };
	int nowhere = open("/dev/null", O_WRONLY);

	dup2(nowhere, STDOUT_FILENO);
	dup2(nowhere, STDERR_FILENO);
	prctl(PR_SET_DUMPABLE, 0);
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		signal(faults[i], SIG_DFL);
	signal(SIGPROF, check_progress);
	setitimer(ITIMER_PROF, &timer, NULL);
}

static char *name_address(void *context, unsigned long long *runtime_addr, char **module)
{
	const struct printing_job *job = context;
	uint64_t start_addr = *runtime_addr;

	/* The first call may read all of the kernel's symbols. */
	is_naming = true;
	const char *name = job->find_function(job->context, *runtime_addr, &start_addr);

	is_naming = false;
	*runtime_addr = start_addr;
	*module = NULL;
	return (char *)name;
}

/* What the library needs besides formats is the same for all of a recording's tracepoints. */
static struct tep_handle *open_library(const struct printing_job *job, const struct tracepoint *any)
{
	struct tep_handle *library = tep_alloc();

	if (!library)
		_exit(EXIT_FAILURE);
	tep_set_file_bigendian(library, any->big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_long_size(library, any->long_size);
	tep_set_function_resolver(library, name_address, (void *)job);
	tep_parse_printk_formats(library, any->kernel_strings);
	return library;
}

/* The library finds a payload's format by the id in it, which must therefore be the right one. */
static void print_payload(struct tep_handle *library, struct traced_payload payload,
			  struct trace_seq *text)
{
	static uint8_t padded[PADDED_PAYLOAD_SIZE];
	const struct tracepoint *tracepoint = payload.tracepoint;
	struct tep_record record = { .data = padded,
				     .size = MIN(payload.raw.size, sizeof(padded)) };

	if (!tep_find_event(library, (int)tracepoint->id)) {
		AUTO_FREE char *system = xstrndup(tracepoint->name, strcspn(tracepoint->name, ":"));

		tep_parse_event(library, tracepoint->format, strlen(tracepoint->format), system);
	}
	memcpy(padded, payload.raw.data, record.size);

	const struct tep_event *event = tep_find_event_by_record(library, &record);

	if (!event || (uint64_t)event->id != tracepoint->id)
		_exit(EXIT_FAILURE);
	trace_seq_reset(text);
	tep_print_event(library, text, &record, "%s", TEP_PRINT_INFO);
	if (text->state != TRACE_SEQ__GOOD || text->len > MAX_TEXT_SIZE)
		_exit(EXIT_FAILURE);
	memset(padded, 0, record.size);
}

void printer_child_run(const struct printing_job *job, struct hash_map *refused,
		       volatile size_t *position, int fd)
{
	FILE *stream = fdopen(fd, "w");
	struct tep_handle *library = NULL;
	struct trace_seq text;

	prepare_process();
	trace_seq_init(&text);
	for (; stream && *position < job->count; ++*position) {
		struct traced_payload payload = job->payload_at(job->context, *position);

		printed_since_tick++;
		if (!is_for_child(payload, refused))
			continue;
		library = library ?: open_library(job, payload.tracepoint);
		print_payload(library, payload, &text);
		fwrite(text.buffer, 1, strnlen(text.buffer, text.len), stream);
		fputc('\0', stream);
	}
	_exit(stream && fflush(stream) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}
