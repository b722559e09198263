/* Writes the agent, the script that starts it, and what makes an init system run that script. */
#include "workflow/autostart.h"

#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/output.h"
#include "base/text.h"

#define AGENT "/usr/libexec/perfrig/perfrig-agent"
#define STARTER "/usr/libexec/perfrig/record-boot"
#define UNIT_NAME "perfrig-boot.service"

enum {
	BOOT_SECONDS = 60,
	PROGRAM_MODE = 0755,
	TEXT_MODE = 0644,
};

const char *const init_system_names[] = { "busybox", "systemd", "none", NULL };

static const char init_script[] = "#!/bin/sh\n"
				  "# Records this boot. `perfrig collect` fetches the result.\n"
				  "[ \"$1\" != start ] || exec " STARTER "\n";

/* The agent ends the recorder itself, and must outlive it to store the end. */
#define UNIT_FORMAT                                                                                \
	"[Unit]\n"                                                                                 \
	"Description=Record this boot for perfrig\n"                                               \
	"DefaultDependencies=no\n"                                                                 \
	"RequiresMountsFor=\"%s\"\n"                                                               \
	"After=systemd-remount-fs.service\n"                                                       \
	"Before=sysinit.target shutdown.target\n"                                                  \
	"Conflicts=shutdown.target\n\n"                                                            \
	"[Service]\n"                                                                              \
	"Type=forking\n"                                                                           \
	"ExecStart=" STARTER "\n"                                                                  \
	"KillMode=mixed\n"                                                                         \
	"OOMPolicy=continue\n\n"                                                                   \
	"[Install]\n"                                                                              \
	"WantedBy=sysinit.target\n"

/* A link in a root file system, such as usr/libexec -> /lib, would lead into the host's own. */
static struct error *make_parent(const char *root, const char *name)
{
	AUTO_FREE char *real_root = realpath(root, NULL);

	if (!real_root)
		return error_system(errno, "cannot use %s", root);
	AUTO_FREE char *inside = xasprintf("%s/", strcmp(real_root, "/") == 0 ? "" : real_root);

	for (const char *slash = name; (slash = strchr(slash + 1, '/'));) {
		AUTO_FREE char *directory = xasprintf("%s%.*s", root, (int)(slash - name), name);

		if (mkdir(directory, PROGRAM_MODE) == 0 ? chmod(directory, PROGRAM_MODE) != 0
							: errno != EEXIST)
			return error_system(errno, "cannot create %s", directory);
		AUTO_FREE char *real = realpath(directory, NULL);

		if (!real || !text_starts_with(real, inside))
			return error_advise(
				error_new("%s is a link that leads out of %s", directory, root),
				"Write to an empty directory, and copy the files from there.");
	}
	return NULL;
}

/* Gives the path on the host, with nothing at it. */
static struct error *clear_path(const char *root, const char *name, char **path)
{
	TRY(make_parent(root, name));
	*path = xasprintf("%s%s", root, name);
	if (unlink(*path) != 0 && errno != ENOENT)
		return error_system(errno, "cannot replace %s", *path);
	return NULL;
}

static struct error *write_file(const char *root, const char *name, mode_t mode,
				struct bytes contents)
{
	AUTO_FREE char *path = NULL;
	AUTO_OUTPUT output = { 0 };

	TRY(clear_path(root, name, &path));
	TRY(output_open(path, &output));
	fwrite(contents.data, 1, contents.size, output.stream);
	TRY(output_commit(&output));
	if (chmod(path, mode) != 0)
		return error_system(errno, "cannot set the mode of %s", path);
	log_note("wrote %s", path);
	return NULL;
}

static struct error *write_starter(const char *root, const struct session_options *recording)
{
	struct session_options options = *recording;
	AUTO_ARENA storage = { 0 };
	AUTO_FREE string_list words = { 0 };
	AUTO_BUFFER script = { 0 };

	options.job = SESSION_DETACHING;
	/* With a window, it is there to wait for a trigger. */
	if (!request_duration_ns(&options.request) && !request_window_ns(&options.request))
		options.request.duration_seconds = BOOT_SECONDS;
	struct request request = session_request(&options, NULL);

	request_to_words(&request, &storage, &words);
	buffer_append_string(&script,
			     "#!/bin/sh\n"
			     "# Starts a detached recording, and returns once sampling runs.\n"
			     "# It needs /proc, /sys, /dev and a place that can be written.\n"
			     "exec " AGENT " autostart");
	vector_for_each (word, &words) {
		buffer_append_string(&script, " \\\n\t");
		text_append_shell_word(&script, *word);
	}
	buffer_append_string(&script, "\n");
	return write_file(root, STARTER, PROGRAM_MODE, buffer_bytes(&script));
}

static struct error *write_unit(const char *root, const char *store)
{
	AUTO_BUFFER unit = { 0 };
	AUTO_FREE char *link = NULL;

	buffer_printf(&unit, UNIT_FORMAT, store ?: "/var/lib");
	TRY(write_file(root, "/etc/systemd/system/" UNIT_NAME, TEXT_MODE, buffer_bytes(&unit)));
	TRY(clear_path(root, "/etc/systemd/system/sysinit.target.wants/" UNIT_NAME, &link));
	if (symlink("../" UNIT_NAME, link) != 0)
		return error_system(errno, "cannot create %s", link);
	log_note("wrote %s", link);
	return NULL;
}

static struct error *map_agent(const struct autostart_options *options, struct bytes *agent)
{
	if (options->agent_path)
		return file_map(options->agent_path, agent);
	AUTO_FREE char *name = xasprintf("libexec/perfrig/perfrig-agent-%s", options->arch);
	AUTO_FREE char *path = installed_path(name);

	if (access(path, R_OK) != 0)
		return error_advise(
			error_new("perfrig has no agent for '%s'", options->arch),
			"Name one of those in %s, such as armhf or arm64, or pass one with --agent.",
			dirname(path));
	return file_map(path, agent);
}

static struct error *check_store(const char *store)
{
	if (store && (*store != '/' || strpbrk(store, "\"\\%\n\r")))
		return error_usage("at boot, --store needs an absolute path with no \", \\ or %%");
	return NULL;
}

struct error *autostart_write(const struct autostart_options *options,
			      const struct session_options *recording)
{
	AUTO_MAPPING agent = { 0 };

	TRY(check_store(recording->request.store));
	TRY(map_agent(options, &agent));
	TRY(directory_create(options->root, PROGRAM_MODE));
	TRY(write_file(options->root, AGENT, PROGRAM_MODE, agent));
	TRY(write_starter(options->root, recording));
	if (options->init == INIT_SYSTEMD)
		return write_unit(options->root, recording->request.store);
	if (options->init == INIT_SCRIPT)
		return write_file(
			options->root, "/etc/init.d/S00perfrig", PROGRAM_MODE,
			(struct bytes){ (const uint8_t *)init_script, strlen(init_script) });
	log_note("have the device's init run " STARTER " as root");
	return NULL;
}
