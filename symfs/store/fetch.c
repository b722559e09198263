/*
 * Each pull runs in a process of its own. Unlike a thread, that can be stopped together with the
 * ssh or adb that it started, and it shares no log with the screen.
 */
#include "symfs/store/fetch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/log.h"

#define STOP_ATTEMPTS 20
#define STOP_INTERVAL_MS 50

void symfs_fetcher_want(void *context, const char *device_path, const struct build_id *id)
{
	struct symfs_fetcher *fetcher = context;
	uint32_t path = string_table_intern(&fetcher->paths, device_path);
	uint32_t build = string_table_intern(&fetcher->paths, build_id_format(id).hex);

	if (!hash_map_get(&fetcher->asked, path, build)->number++)
		vector_push(&fetcher->waiting, string_table_get(&fetcher->paths, path));
}

static struct error *pull(const struct symfs_fetcher *fetcher)
{
	AUTO(symfs_store) *store = NULL;

	TRY(symfs_store_open(fetcher->directory, &store));
	TRY(symfs_store_pull(store, &(struct symfs_need){ .device_path = fetcher->pulling },
			     &fetcher->puller));
	return symfs_store_commit(store);
}

static void pass_on(UNUSED void *context, const char *message)
{
	dprintf(STDERR_FILENO, "%s\n", message);
}

static _Noreturn void become_worker(const struct symfs_fetcher *fetcher, int messages_fd)
{
	if (!fetcher->may_prompt)
		setsid();
	dup2(messages_fd, STDERR_FILENO);
	dup2(open("/dev/null", O_RDWR | O_CLOEXEC), STDIN_FILENO);
	dup2(STDIN_FILENO, STDOUT_FILENO);
	/* The agent must see the end of its input when the session closes it. */
	closefrom(STDERR_FILENO + 1);
	log_redirect(pass_on, NULL);
	struct error *error = pull(fetcher);

	log_error_as_warning(error);
	_exit(error != NULL);
}

void symfs_fetcher_start(struct symfs_fetcher *fetcher, size_t position)
{
	int ends[2] = { -1, -1 };

	fetcher->pulling = fetcher->waiting.items[position];
	fetcher->waiting.items[position] = fetcher->waiting.items[--fetcher->waiting.count];
	pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

	if (pid == 0)
		become_worker(fetcher, ends[1]);
	if (pid < 0)
		log_error_as_warning(error_system(errno, "cannot pull %s", TAKE(fetcher->pulling)));
	else
		fetcher->worker = (struct child){ pid, -1, -1, take_fd(&ends[0]) };
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
		if (ends[i] >= 0)
			close(ends[i]);
}

static bool has_ended(struct symfs_fetcher *fetcher, int timeout_ms)
{
	struct pollfd readable = { fetcher->worker.errors, POLLIN, 0 };

	while (fetcher->worker.errors >= 0 && poll(&readable, 1, timeout_ms) > 0)
		child_receive(&fetcher->worker.errors, &fetcher->said);
	return fetcher->worker.errors < 0;
}

bool symfs_fetcher_poll(struct symfs_fetcher *fetcher, int timeout_ms)
{
	if (!fetcher->pulling)
		return false;
	bool is_over = has_ended(fetcher, timeout_ms);

	for (const char *line, *end; (end = strchr(line = buffer_string(&fetcher->said), '\n'));) {
		log_note("%.*s", (int)(end - line), line);
		buffer_drop_front(&fetcher->said, end + 1 - line);
	}
	if (is_over)
		fetcher->pulling = NULL;
	return is_over && child_wait(&fetcher->worker) == 0;
}

void symfs_fetcher_release(struct symfs_fetcher *fetcher)
{
	/* The signal ends its transfers. It catches it as we do, and removes what it had written.
	 */
	for (int i = 0; fetcher->pulling && i < STOP_ATTEMPTS; i++) {
		kill(fetcher->may_prompt ? fetcher->worker.pid : -fetcher->worker.pid, SIGTERM);
		if (has_ended(fetcher, STOP_INTERVAL_MS))
			break;
	}
	child_release(&fetcher->worker);
	vector_release(&fetcher->waiting);
	string_table_release(&fetcher->paths);
	hash_map_release(&fetcher->asked);
	buffer_release(&fetcher->said);
	fetcher->pulling = NULL;
}
