/* Asks the device which user runs an app, and which app is being recorded. */
#include "android_app.h"

#include "base/text.h"
#include "probe.h"
#include "script.h"

/* An app's uid is its number plus this much for each Android user. */
#define UIDS_PER_USER "100000"

/* Sets $u to the real uid of the process in $p. */
#define READ_UID "u=0; while read -r k a b; do [ \"$k\" != Uid: ] || u=$a; done <$p/status; "

/*
 * Prints the user who runs the process $1. If several do, as with a work profile, it is the one at
 * the screen. `read` drops the NULs with which an app's command line is padded.
 */
#define PRINT_USER                                                                                            \
	"f=; for p in /proc/[0-9]*; do c=; read -r c <$p/cmdline; [ \"$c\" = \"$1\" ] || continue; " READ_UID \
	"u=$((u / " UIDS_PER_USER ")); "                                                                      \
	"if [ -z \"$f\" ] || [ \"$u\" = \"$(am get-current-user)\" ]; then f=$u; fi; "                        \
	"done 2>/dev/null; echo $f"

/* Prints the arguments of the agents that run neither as root nor as this user, one to a line. */
#define PRINT_APP_AGENTS                                                                           \
	"for p in /proc/[0-9]*; do c=; read -r c <$p/comm; "                                       \
	"case $c in " AGENT_NAME_PREFIX "*) ;; *) continue;; esac; " READ_UID                      \
	"[ $u = 0 ] || [ $u = $(id -u) ] || tr '\\0' '\\n' <$p/cmdline; done 2>/dev/null"

/* An app's further processes are called PACKAGE:NAME. Gives 0 for a name that is no app's. */
static int package_length(const char *name)
{
	static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				      "0123456789_.";
	size_t length = strspn(name, letters);

	return (name[length] && name[length] != ':') || !memchr(name, '.', length) ? 0
										   : (int)length;
}

struct error *android_app_wrapper(const struct transport *transport, const char *name,
				  char **wrapper)
{
	struct script script = { .text = PRINT_USER, .arguments = (const char *[]){ name, NULL } };
	AUTO_SCRIPT_RESULT result = { 0 };
	int length = package_length(name);
	uint64_t user;

	*wrapper = NULL;
	if (!length)
		return NULL;
	TRY(script_run(transport, &script, &result));
	/* Old versions of run-as have no --user. */
	if (text_to_u64(last_line_of(&result.output), 10, &user) && user)
		*wrapper = xasprintf("run-as %.*s --user %" PRIu64, length, name, user);
	else
		*wrapper = xasprintf("run-as %.*s", length, name);
	return NULL;
}

struct error *android_app_find_recorded(const struct transport *transport, char **name)
{
	AUTO_SCRIPT_RESULT result = { 0 };

	*name = NULL;
	TRY(script_run(transport, &(struct script){ .text = PRINT_APP_AGENTS }, &result));
	for (char *rest = result.output.data, *line; !*name && (line = text_next_line(&rest));)
		if (text_starts_with(line, "process="))
			*name = xstrdup(text_after(line, "process="));
	return NULL;
}

struct error *android_app_explain_refusal(struct error *complaint, const char *name)
{
	return error_advise(
		error_context(complaint, "cannot profile as the app %s", name),
		"Without root, perfrig records an app only if it has android:debuggable=\"true\".\n"
		"A release build with <profileable android:shell=\"true\"/> can be recorded by Android's "
		"own simpleperf (Android 10):\n"
		"  adb shell simpleperf record --app %.*s -g --duration 10 -o /data/local/tmp/perf.data\n"
		"  adb pull /data/local/tmp/perf.data\n"
		"  perfrig report -i perf.data",
		package_length(name), name);
}
