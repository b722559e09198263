/*
 * Where tracefs is not mounted, a child mounts it in a mount namespace of its own, opens it, and
 * ends. The namespace ends with it, so only our descriptor still leads there. Neither the device
 * nor the recorded command ever sees the mount, and nothing is left to undo if we are killed.
 */
#include "tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/common.h"

/* It is a mount point even in a chroot, so what is mounted on it can be kept from spreading. */
#define MOUNT_POINT "/proc"

/* The child shares our descriptors, and replaces `*fd`. Its status is an errnum. */
static int mount_and_open(void *fd)
{
	const char *events = MOUNT_POINT "/events";

	if (mount(NULL, MOUNT_POINT, NULL, MS_PRIVATE, NULL) != 0)
		return errno;
	if (mount("nodev", MOUNT_POINT, "tracefs", 0, NULL) != 0) {
		/* Before Linux 4.1, it was a part of debugfs. */
		if (errno != ENODEV || mount("nodev", MOUNT_POINT, "debugfs", 0, NULL) != 0)
			return errno;
		events = MOUNT_POINT "/tracing/events";
	}
	int opened = open(events, O_RDONLY | O_DIRECTORY);

	if (opened < 0 || dup3(opened, *(int *)fd, O_CLOEXEC) < 0)
		return errno;
	return close(opened);
}

/* Returns 0, or why it failed. */
static int open_own_mount(int *fd)
{
	_Alignas(16) char stack[16 << 10];
	int status;

	if ((*fd = open("/", O_RDONLY | O_CLOEXEC)) < 0)
		return errno;
	pid_t child = clone(mount_and_open, stack + sizeof(stack), CLONE_NEWNS | CLONE_FILES, fd);

	/* A child that sends no signal is out of reach of any other wait. */
	if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, __WCLONE)) < 0)
		return errno;
	return WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
}

static int find_directory(char *path, size_t size)
{
	static const char *const places[] = { "/sys/kernel/tracing/events",
					      "/sys/kernel/debug/tracing/events" };
	int fd;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		snprintf(path, size, "%s", places[i]);
		if (access(path, X_OK) == 0)
			return 0;
	}
	int errnum = open_own_mount(&fd);

	snprintf(path, size, "/proc/self/fd/%d", fd);
	if (errnum && fd >= 0)
		close(fd);
	return errnum == EPERM ? EACCES : errnum;
}

const char *tracefs_events_directory(void)
{
	static char path[48];
	static int errnum;

	if (!*path)
		errnum = find_directory(path, sizeof(path));
	errno = errnum;
	return errnum ? NULL : path;
}
