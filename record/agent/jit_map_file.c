/* A JIT in a container writes its map to the container's /tmp, with the pid that it has there. */
#include "jit_map_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "perfdata/wire/mapped_paths.h"
#include "proc.h"

#define SLACK_SECONDS 2

static bool is_own_tmp(const struct stat *status)
{
	struct stat own;

	return stat("/tmp", &own) == 0 && own.st_dev == status->st_dev &&
	       own.st_ino == status->st_ino;
}

static void locate_tmp(struct jit_map_file *file, bool may_hold)
{
	AUTO_FREE char *path = xasprintf("/proc/%" PRIu32 "/root/tmp", file->pid);
	struct stat status;

	if (stat(path, &status) != 0)
		return;
	jit_map_file_release(file);
	file->has_other_tmp = !is_own_tmp(&status);
	if (file->has_other_tmp && may_hold)
		file->directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

void jit_map_file_locate(struct jit_map_file *file, bool may_hold)
{
	AUTO_FREE char *path = xasprintf("/proc/%" PRIu32, file->pid);
	AUTO_BUFFER text = { 0 };
	struct task_stat task;
	struct stat status;

	if (!file->inner_pid) {
		file->inner_pid = file->pid;
		file->owner = geteuid();
		file->start = time(NULL) - SLACK_SECONDS;
	}
	if (!proc_read_task(file->pid, file->pid, &task) || stat(path, &status) != 0)
		return;
	file->owner = status.st_uid;
	file->start = time(NULL) - SLACK_SECONDS -
		      (time_t)(clock_ns(CLOCK_BOOTTIME) / NS_PER_SECOND -
			       task.start_ticks / sysconf(_SC_CLK_TCK));
	if (proc_read(&text, "%s/status", path))
		file->inner_pid = status_inner_pid(buffer_string(&text)) ?: file->pid;
	locate_tmp(file, may_hold);
}

static char *path_of(const struct jit_map_file *file)
{
	if (file->directory >= 0)
		return xasprintf("perf-%" PRIu32 ".map", file->inner_pid);
	if (file->has_other_tmp)
		return xasprintf("/proc/%" PRIu32 "/root" JIT_MAP_FORMAT, file->pid,
				 file->inner_pid);
	return xasprintf(JIT_MAP_FORMAT, file->inner_pid);
}

int jit_map_file_open(const struct jit_map_file *file, struct stat *status)
{
	AUTO_FREE char *path = path_of(file);
	AUTO_CLOSE int fd = openat(file->directory >= 0 ? file->directory : AT_FDCWD, path,
				   O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);

	/* Anyone can write to /tmp, and pids are reused: a map must be the process's own. */
	if (fd < 0 || fstat(fd, status) != 0 || !S_ISREG(status->st_mode) ||
	    (status->st_uid != file->owner && status->st_uid != 0) ||
	    status->st_mtime < file->start)
		return -1;
	return take_fd(&fd);
}

void jit_map_file_release(struct jit_map_file *file)
{
	if (file->directory >= 0)
		close(file->directory);
	file->directory = -1;
}
