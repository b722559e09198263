/* Starts the command, holds it until sampling is set up, and passes on its output. */
#include "command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "keeper.h"

enum {
	STREAM_COUNT = 3,
	STATUS_NOT_RUN = 127
};

/* Neither list of directories has a way to quote its separators. */
#define PROGRAM_SEPARATORS ":"
#define LIBRARY_SEPARATORS ":;"

static void prepend_to(const char *variable, const char *separators, const char *directory,
		       const char *otherwise)
{
	const char *old = getenv(variable) ?: otherwise;
	AUTO_FREE char *value = xasprintf("%s%s%s", directory, *old ? ":" : "", old);

	if (!strpbrk(directory, separators))
		setenv(variable, value, true);
}

static void execute(const struct request *request)
{
	const char *name = request->command[0];

	if (request->deploy_dir && strpbrk(request->deploy_dir, PROGRAM_SEPARATORS) &&
	    !strchr(name, '/')) {
		AUTO_FREE char *deployed = xasprintf("%s/%s", request->deploy_dir, name);

		if (access(deployed, F_OK) == 0) {
			execvp(deployed, request->command);
			return;
		}
	}
	execvp(name, request->command);
}

static _Noreturn void become_command(const struct request *request, const int *streams, int gate)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGPIPE };
	char go;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* With the host's own streams it stays in the terminal's group, where it can read. */
	if (!request->command_fds.count)
		setsid();
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		signal(signals[i], SIG_DFL);
	for (int fd = 0; fd < STREAM_COUNT; fd++) {
		dup2(streams[fd], fd);
		close(streams[fd]);
	}
	if (request->deploy_dir) {
		prepend_to("PATH", PROGRAM_SEPARATORS, request->deploy_dir,
			   "/usr/bin:/bin:/system/bin");
		prepend_to("LD_LIBRARY_PATH", LIBRARY_SEPARATORS, request->deploy_dir, "");
		setenv("PERFRIG_DEPLOY_DIR", request->deploy_dir, true);
	}
	if (read(gate, &go, 1) == 1) {
		execute(request);
		int errnum = errno;

		send(gate, &errnum, sizeof(errnum), MSG_NOSIGNAL);
	}
	_exit(STATUS_NOT_RUN);
}

static _Noreturn void become_keeper(const struct request *request, const int *streams, int gate,
				    int agent)
{
	keeper_adopt_orphans();
	pid_t pid = fork();

	if (pid == 0)
		become_command(request, streams, gate);
	close(gate);
	for (int fd = 0; fd < STREAM_COUNT; fd++) {
		close(fd);
		close(streams[fd]);
	}
	if (pid > 0)
		keeper_run(pid, agent);
	_exit(0);
}

static bool open_pair(int *ours, int *theirs)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return false;
	*ours = ends[0];
	*theirs = ends[1];
	return true;
}

static bool open_streams(struct command *command, const struct request *request, int *streams)
{
	if (request->command_fds.count == STREAM_COUNT) {
		for (int fd = 0; fd < STREAM_COUNT; fd++)
			streams[fd] = (int)request->command_fds.items[fd];
		return true;
	}
	for (int i = 0, ends[2]; i < 2; i++) {
		if (pipe2(ends, O_CLOEXEC) != 0 || fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0)
			return false;
		command->outputs[i] = ends[0];
		streams[1 + i] = ends[1];
	}
	return (streams[0] = open("/dev/null", O_RDONLY | O_CLOEXEC)) >= 0;
}

struct error *command_prepare(struct command *command, const struct request *request)
{
	int streams[STREAM_COUNT] = { -1, -1, -1 }, gate = -1, agent = -1;

	*command = (struct command){ .name = request->command[0],
				     .waits_for_daemons =
					     request_duration_ns(request) && !request->no_inherit,
				     .keeper = -1,
				     .gate = -1,
				     .outputs = { -1, -1 } };
	if (request->deploy_dir && strpbrk(request->deploy_dir, LIBRARY_SEPARATORS))
		link_warning(
			"the deploy directory %s has a '%c', which a search path cannot hold, so the "
			"command will not find the libraries there.\n"
			"Choose another with --deploy-dir or PERF_DEPLOY_DIR.",
			request->deploy_dir, *strpbrk(request->deploy_dir, LIBRARY_SEPARATORS));
	if (!open_streams(command, request, streams) || !open_pair(&command->gate, &gate) ||
	    !open_pair(&command->keeper, &agent) || (command->keeper_pid = fork()) < 0)
		return error_system(errno, "cannot start %s", command->name);
	if (command->keeper_pid == 0) {
		close(command->keeper);
		close(command->gate);
		become_keeper(request, streams, gate, agent);
	}
	close(gate);
	close(agent);
	for (int fd = 0; fd < STREAM_COUNT; fd++)
		close(streams[fd]);
	if (read(command->keeper, &command->pid, sizeof(command->pid)) != sizeof(command->pid))
		return error_system(EAGAIN, "cannot start %s", command->name);
	return NULL;
}

struct error *command_run(struct command *command)
{
	AUTO_CLOSE int gate = take_fd(&command->gate);
	int errnum = 0;

	if (write(gate, "", 1) != 1 || read(gate, &errnum, sizeof(errnum)) < 0)
		errnum = errno;
	if (errnum == ENOENT)
		return error_advise(
			error_new("cannot run %s: it, or its loader, was not found", command->name),
			"Give its path, or deploy it first: list it in PERF_PROGRAMS, and run `make perf-deploy`.");
	return errnum ? error_new("cannot run %s: %s", command->name, strerror(errnum)) : NULL;
}

void command_add_to_poll(const struct command *command, poll_list *polled)
{
	if (command->keeper_pid <= 0)
		return;
	vector_push(polled, (struct pollfd){ command->keeper, POLLIN, 0 });
	for (int i = 0; i < 2 && link_has_room(0); i++)
		vector_push(polled, (struct pollfd){ command->outputs[i], POLLIN, 0 });
}

/* Returns whether there was any. */
static bool pass_output(struct command *command)
{
	uint8_t text[64 << 10];
	bool has_passed = false;

	for (int i = 0; i < 2; i++) {
		ssize_t got = command->outputs[i] < 0
				      ? -1
				      : read(command->outputs[i], text, sizeof(text));

		if (got == 0)
			close(take_fd(&command->outputs[i]));
		if (got > 0)
			link_send(i ? FRAME_COMMAND_ERRORS : FRAME_COMMAND_OUTPUT,
				  (struct bytes){ text, got });
		has_passed |= got > 0;
	}
	return has_passed;
}

static void take_ending(struct command *command, struct command_ending ending)
{
	bool has_daemon = ending.has_survivors && !ending.status;

	command->ending = ending;
	command->has_ending = true;
	link_send_number(FRAME_COMMAND_ENDED, ending.status);
	command->has_ended |= !has_daemon || !command->waits_for_daemons;
	if (has_daemon && !command->has_ended)
		link_note(
			"%s has ended, but what it started is still running, so the recording goes on",
			command->name);
	else if (has_daemon && !command->waits_for_daemons)
		link_warning(
			"%s left processes running in the background, and they are now stopped.\n"
			"A daemon is recorded with --duration, and without --no-inherit.",
			command->name);
}

void command_service(struct command *command)
{
	struct command_ending ending;

	if (command->keeper_pid <= 0)
		return;
	if (link_has_room(0))
		pass_output(command);
	if (command->keeper < 0)
		return;
	ssize_t got = recv(command->keeper, &ending, sizeof(ending), MSG_DONTWAIT);

	if (got == sizeof(ending)) {
		take_ending(command, ending);
	} else if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR)) {
		close(take_fd(&command->keeper));
		command->has_ended = true;
	}
}

void command_finish(struct command *command)
{
	enum {
		WAIT_MS = 100,
		MAX_LAST_READS = 16
	};
	AUTO_FREE poll_list polled = { 0 };

	if (command->keeper_pid <= 0)
		return;
	command->has_ended = true;
	cleanup_close(&command->gate);
	shutdown(command->keeper, SHUT_WR);
	while (command->keeper >= 0) {
		polled.count = 0;
		command_add_to_poll(command, &polled);
		link_poll(&polled, WAIT_MS);
		command_service(command);
	}
	for (int i = 0; i < MAX_LAST_READS && pass_output(command); i++)
		link_has_room(UINT64_MAX);
	for (int i = 0; i < 2; i++)
		if (command->outputs[i] >= 0)
			close(take_fd(&command->outputs[i]));
	waitpid(command->keeper_pid, NULL, 0);
	command->keeper_pid = 0;
}
