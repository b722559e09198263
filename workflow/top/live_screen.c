/* The loop that keeps the screen of `top` going: keys, new samples, pausing and saving. */
#include <time.h>

#include "../annotate_page.h"
#include "base/log.h"
#include "base/text.h"
#include "perfdata/write/writer.h"
#include "private.h"
#include "record/session/stop_signals.h"
#include "report/view/screen.h"
#include "symfs/symbols/source_files.h"

struct follower {
	struct live_table *live;
	struct screen *screen;
	struct names *names;
	struct error *failure;
	bool is_paused;
	bool has_rows;			/* The first ones are shown as soon as they come. */
	struct buffer paused_recording; /* Saving gives what the user is looking at. */
};

static void release_follower(struct follower *follower)
{
	if (follower->screen)
		screen_destroy(follower->screen);
	if (follower->names)
		names_destroy(follower->names);
	error_destroy(follower->failure);
	buffer_release(&follower->paused_recording);
}

static struct error *show_latest(struct follower *follower)
{
	struct live_table *live = follower->live;
	const struct live_facts *facts = &live->facts;
	AUTO_FREE char *heading =
		xasprintf("%s, %.0f s: %.0f samples/s, %" PRIu64 " lost", facts->device,
			  facts->seconds, facts->samples_per_second, facts->lost_samples);

	if (follower->names)
		names_destroy(TAKE(follower->names));
	TRY(live_profile_update(&live->recent));
	follower->has_rows |= live->recent.profile->samples.count > 0;
	follower->names = live_view_names(live->recent.profile, &live->options->query);
	screen_show(follower->screen, live->recent.profile, follower->names, heading);
	return NULL;
}

static struct error *save(const struct follower *follower)
{
	AUTO(writer) *writer = NULL;
	AUTO_BUFFER latest = { 0 };
	char path[sizeof("top-YYYYMMDD-HHMMSS.data")];
	time_t now = time(NULL);
	struct tm local = { 0 };

	localtime_r(&now, &local);
	strftime(path, sizeof(path), "top-%Y%m%d-%H%M%S.data", &local);
	if (!follower->is_paused)
		live_profile_put_recent(&follower->live->recent, &latest);
	TRY(writer_open(path, 0, &writer));
	TRY(writer_write(
		writer, buffer_bytes(follower->is_paused ? &follower->paused_recording : &latest)));
	TRY(writer_finish(writer));
	log_note("saved the recent samples as %s", path);
	return NULL;
}

static struct error *toggle_pause(struct follower *follower)
{
	if (follower->failure)
		return NULL;
	follower->is_paused = !follower->is_paused;
	screen_set_state(follower->screen, follower->is_paused ? "PAUSED" : NULL);
	buffer_release(&follower->paused_recording);
	if (!follower->is_paused)
		return show_latest(follower);
	live_profile_put_recent(&follower->live->recent, &follower->paused_recording);
	return NULL;
}

static struct error *take_samples(struct follower *follower)
{
	struct live_table *live = follower->live;

	follower->failure = session_pump(live->session);
	if (follower->failure) {
		screen_set_state(follower->screen, "DEVICE LOST");
		log_note("the recording has stopped: %s", follower->failure->message);
	} else if (live_table_is_due(live)) {
		live_table_measure(live);
		if (!follower->is_paused)
			TRY(show_latest(follower));
		live_profile_age(&live->recent);
	} else if (!follower->has_rows && !follower->is_paused &&
		   session_status(live->session)->samples) {
		live_table_measure(live);
		TRY(show_latest(follower));
	}
	return NULL;
}

static void show_pulls(struct follower *follower)
{
	if (!follower->failure)
		live_pulls_advance(follower->live);
	AUTO_FREE char *text = follower->failure ? NULL : live_pulls_describe(follower->live);

	screen_set_activity(follower->screen, text ?: "");
}

static const char *callers_advice(enum call_graph call_graph)
{
	if (call_graph == CALL_GRAPH_NONE)
		return "No callers are recorded. Start top with -g to see them.";
	return call_graph == CALL_GRAPH_FP
		       ? "These follow frame pointers, and miss callers in code built without them.\n"
			 "Start top with -g to unwind such code too."
		       : "";
}

struct error *live_screen_follow(struct live_table *live)
{
	const struct session_status *status = session_status(live->session);
	AUTO(source_files) *files = NULL;
	CLEANUP(release_follower) struct follower follower = { .live = live };
	struct screen_options options = {
		.query = &live->options->query,
		.max_rows = live->options->style.max_rows,
		.is_live = true,
		.annotate = annotate_page_write,
		.callers_advice = callers_advice(live->recording.call_graph),
	};

	TRY(source_files_create(&(string_list){ 0 }, &files));
	options.annotate_context = files;
	TRY(screen_open(&options, &follower.screen));
	live_table_release_messages(live);
	live_table_measure(live);
	TRY(show_latest(&follower));
	while (!stop_signals_count() &&
	       (!status->has_ended || follower.failure || follower.is_paused)) {
		enum screen_request request = screen_interact(follower.screen);

		live->was_left = request == SCREEN_QUIT;
		if (live->was_left)
			break;
		if (request == SCREEN_PAUSE)
			TRY(toggle_pause(&follower));
		else if (request == SCREEN_SAVE)
			log_error_as_warning(save(&follower));
		else
			screen_await_key_or(status->has_ended ? -1 : session_fd(live->session));
		if (!status->has_ended)
			TRY(take_samples(&follower));
		show_pulls(&follower);
	}
	return TAKE(follower.failure);
}
