/* Joins a session that reads task times to the table of CPU use. */
#include "workflow/top/cpu_table.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/log.h"
#include "base/output.h"
#include "report/view/cpu_view.h"

#define LIVE_INTERVAL_NS (900 * NS_PER_MS)

struct watch {
	struct cpu_use use;
	bool is_live, has_drawn;
};

static void draw_live(struct watch *watch)
{
	struct winsize size = { 0 };

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
		fputs("\033[H\033[J", stdout);
	else if (watch->has_drawn)
		fputc('\n', stdout);
	cpu_view_print(stdout, TABLE_TEXT, &watch->use, size.ws_row > 2 ? size.ws_row - 2 : 0);
	watch->has_drawn = true;
}

static struct error *take_times(void *context, struct bytes frame)
{
	struct watch *watch = context;

	if (!cpu_use_feed(&watch->use, frame) || !watch->is_live ||
	    watch->use.end_ns - watch->use.start_ns < LIVE_INTERVAL_NS)
		return NULL;
	draw_live(watch);
	cpu_use_restart(&watch->use);
	TRY(output_flush_standard());
	return ferror(stdout) ? error_of_kind(ERROR_ANSWERED, "the reader has seen enough") : NULL;
}

struct error *cpu_table_run(struct device *device, const struct session_options *wanted,
			    enum table_format format)
{
	struct watch watch = { .is_live = format == TABLE_TEXT &&
					  wanted->request.duration_seconds == 0 &&
					  !wanted->request.command };
	struct session_options options = { .job = SESSION_TASK_TIMES,
					   .request.per_thread = wanted->request.per_thread,
					   .request.command = wanted->request.command,
					   .request.duration_seconds =
						   wanted->request.duration_seconds,
					   .uses_sudo = wanted->uses_sudo,
					   .keeps_stdout = format != TABLE_TEXT,
					   .is_quiet = watch.is_live };
	AUTO(session) *session = NULL;

	TRY(session_start(device, &options, (struct session_sink){ take_times, .context = &watch },
			  &session));
	struct error *error = session_run(session);

	log_progress_end();
	if (watch.use.looks > 1 && !watch.has_drawn)
		cpu_view_print(stdout, format, &watch.use, 0);
	cpu_use_release(&watch.use);
	return error;
}

struct error *cpu_table_stand_in(struct error *failure, struct device *device,
				 const struct session_options *wanted)
{
	if (!failure || failure->errnum != SESSION_NO_PERF_EVENTS)
		return failure;
	log_warning("%s.\nShowing CPU use by process instead, as `perfrig cpu` does.",
		    failure->message);
	error_destroy(failure);
	return cpu_table_run(device, wanted, TABLE_TEXT);
}
