# shellcheck shell=bash
# Stock perf needs tracefs. These give it one that nothing else sees.

# shellcheck disable=SC2016 # the inner shell expands it
with_tracefs() {
	unshare --mount sh -c '[ -d "$0/events" ] || mount -t tracefs nodev "$0" && exec "$@"' /sys/kernel/tracing "$@"
}

need_tracefs() {
	need perf unshare
	need_root "record tracepoints"
	with_tracefs test -d /sys/kernel/tracing/events/raw_syscalls || skip "this kernel has no tracepoints for system calls"
}
