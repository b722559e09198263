/* Asks debuginfod servers for debug files. */
#include "symbol_server.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <unistd.h>

#include "base/log.h"

#define LIBRARY_NAME "libdebuginfod.so.1"

/* Loaded on first use: linking it, with the libraries under it, slows every start. */
static struct {
	bool tried, warned;
	debuginfod_client *client; /* Kept, so that its connections are. */
	__typeof__(debuginfod_find_debuginfo) *find_debuginfo;
} server;

static int show_progress(debuginfod_client *client UNUSED, long done, long total)
{
	if (total > 0)
		log_progress("Fetching debug information: %.0f%%", percent_of(done, total));
	return 0;
}

static void load_client(void)
{
	void *library = dlopen(LIBRARY_NAME, RTLD_NOW | RTLD_LOCAL);

	server.tried = true;
	if (!library) {
		log_warning("DEBUGINFOD_URLS is set, but no symbol server can be asked: %s.\n"
			    "Install libdebuginfod1.",
			    dlerror());
		return;
	}
	__typeof__(debuginfod_begin) *begin = dlsym(library, "debuginfod_begin");
	__typeof__(debuginfod_set_progressfn) *set_progress =
		dlsym(library, "debuginfod_set_progressfn");

	server.find_debuginfo = dlsym(library, "debuginfod_find_debuginfo");
	server.client = begin();
	if (server.client)
		set_progress(server.client, show_progress);
}

char *symbol_server_fetch_debug(const struct build_id *id)
{
	const char *urls = getenv(DEBUGINFOD_URLS_ENV_VAR);
	char *path = NULL;

	if (!id->size || !urls || !urls[strspn(urls, " ")])
		return NULL;
	if (!server.tried)
		load_client();
	if (!server.client)
		return NULL;
	int fd = server.find_debuginfo(server.client, id->bytes, id->size, &path);

	log_progress_end();
	if (fd >= 0) {
		close(fd);
		return path;
	}
	if (fd != -ENOENT && !server.warned) {
		server.warned = true;
		log_warning("cannot fetch build-id %s from the symbol server: %s.\n"
			    "Check DEBUGINFOD_URLS, or unset it to use local files only.",
			    build_id_format(id).hex, strerror(-fd));
	}
	return NULL;
}
