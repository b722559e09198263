/*
 * other_kernel KIND COMMAND...: runs the command as if under a kernel that this machine cannot
 * boot.
 * - absent: no perf events
 * - 3.4: nothing newer than Linux 3.4
 * - 5.15: events do not count their own losses
 * - no-counters: no hardware counters
 * - all-cores: counters, played by the CPU clock
 * - one-core: the same, on CPU 0 alone
 * - all-modes: the same, but they cannot leave out the kernel or user code
 * - dead-core: the same, but those of CPU 1 never give a sample
 * - host-only: the same, but they insist on exclude_guest
 * - own-only: no events for the whole system or in the kernel
 */
#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static int listen_for_calls(void)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { sizeof(steps) / sizeof(*steps), steps };

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
			    &program);
}

/* Gives the call's error, or 0 to let it through. */
static int judge(const char *kind, struct perf_event_attr *attr, int pid, int cpu)
{
	if (strcmp(kind, "absent") == 0)
		return ENOSYS;
	if (strcmp(kind, "own-only") == 0)
		return pid == -1 || !attr->exclude_kernel ? EACCES : 0;
	if ((strcmp(kind, "3.4") == 0 || strcmp(kind, "5.15") == 0) &&
	    attr->read_format > PERF_FORMAT_GROUP * 2 - 1)
		return EINVAL;
	if (strcmp(kind, "3.4") == 0) {
		/* The real kernel may demand this of an ordinary user. */
		attr->exclude_callchain_kernel = attr->exclude_kernel;
		return attr->mmap2 || attr->comm_exec || attr->use_clockid || attr->build_id ||
				       attr->context_switch || attr->exclude_callchain_user ||
				       attr->sample_type >= PERF_SAMPLE_REGS_USER
			       ? EINVAL
			       : 0;
	}
	if (attr->type != PERF_TYPE_HARDWARE)
		return 0;
	if (strcmp(kind, "no-counters") == 0 || (strcmp(kind, "one-core") == 0 && cpu > 0))
		return ENOENT;
	if (strcmp(kind, "all-modes") == 0 &&
	    (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv))
		return EOPNOTSUPP;
	if (strcmp(kind, "host-only") == 0 && !attr->exclude_guest)
		return EOPNOTSUPP;
	if (strcmp(kind, "dead-core") == 0 && cpu == 1) {
		attr->freq = 0;
		attr->sample_period = INT64_MAX / 2;
	}
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = PERF_COUNT_SW_CPU_CLOCK;
	return 0;
}

static void answer(int listener, const char *kind)
{
	struct seccomp_notif call = { 0 };
	struct perf_event_attr attr = { 0 };

	if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
		return;
	struct iovec ours = { &attr, PERF_ATTR_SIZE_VER3 }, theirs = ours;

	memcpy(&theirs.iov_base, &call.data.args[0], sizeof(theirs.iov_base));
	if (process_vm_readv((pid_t)call.pid, &ours, 1, &theirs, 1, 0) < 0)
		err(1, "cannot read the call");
	int errnum = judge(kind, &attr, (int)call.data.args[1], (int)call.data.args[2]);
	struct seccomp_notif_resp reply = { .id = call.id,
					    .error = -errnum,
					    .flags =
						    errnum ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE };

	process_vm_writev((pid_t)call.pid, &ours, 1, &theirs, 1, 0);
	ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
}

int main(int argc, char **argv)
{
	struct pollfd listener = { .fd = listen_for_calls(), .events = POLLIN };
	int status;

	if (argc < 3 || listener.fd < 0)
		err(1, "cannot filter system calls");
	if (fork() == 0) {
		execvp(argv[2], argv + 2);
		err(1, "cannot run %s", argv[2]);
	}
	while (waitpid(-1, &status, WNOHANG) == 0)
		if (poll(&listener, 1, 20) > 0)
			answer(listener.fd, argv[1]);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
