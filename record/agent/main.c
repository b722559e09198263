/* The program that runs on the device. perfrig starts it; people do not. */
#include <stdio.h>

#include "abilities.h"
#include "capture.h"
#include "counters.h"
#include "counting.h"
#include "cpu_watch.h"
#include "detach.h"
#include "link.h"
#include "markers.h"
#include "offers.h"
#include "store_service.h"

static struct error *serve(const char *mode, char **words)
{
	CLEANUP(request_release) struct request request = { 0 };

	TRY(request_from_words(words, &request));
	if (strcmp(mode, "cpu") == 0)
		return cpu_watch(&request);
	if (strcmp(mode, "stat") == 0)
		return counting_run(&request);
	if (strcmp(mode, "list") == 0)
		return offers_send();
	if (strcmp(mode, "store") == 0)
		return store_serve(&request);
	if (!request.marker)
		return capture_run(&request);
	if (!markers_send(request.marker))
		link_note("nothing is being recorded, so the marker goes nowhere");
	return NULL;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	if (strcmp(mode, "--version") == 0) {
		puts("perfrig-agent " PERFRIG_VERSION);
	} else if (strcmp(mode, "--probe") == 0) {
		struct abilities abilities;

		abilities_probe(&abilities);
		abilities_print(&abilities);
		counters_print(&abilities);
	} else if (strcmp(mode, "detach") == 0 || strcmp(mode, "autostart") == 0) {
		return detach_run(argv[0], argv + 2, strcmp(mode, "detach") == 0);
	} else if (strcmp(mode, "record") == 0 || strcmp(mode, "store") == 0 ||
		   strcmp(mode, "cpu") == 0 || strcmp(mode, "stat") == 0 ||
		   strcmp(mode, "list") == 0) {
		/* Failures travel in the stream, since not every transport passes on a status. */
		link_open();
		link_close(serve(mode, argv + 2));
	} else {
		fputs("Usage: perfrig-agent --version | --probe\nFor all else, use perfrig on the host.\n",
		      stderr);
		return 2;
	}
	return fflush(stdout) != 0;
}
