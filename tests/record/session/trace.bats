#!/usr/bin/env bats
# shellcheck disable=SC2016 # the scripts expand their own variables
# The sets of --trace, wildcards and groups.
load ../../support/common
load ../../support/boards
load recording

setup_file() { prepare_file; }
setup() { prepare_test; }
teardown() {
	[[ -z ${agent:-} ]] || kill -CONT "$agent" 2>/dev/null || true
	stop_started
}

@test "an outsider's wake-up has its stack, and reports keep to the target's code" {
	needs_privilege
	mkfifo pipe
	cp "$(command -v bash)" outsider
	start ./outsider -c 'exec 4>pipe; until test -s pid && grep -q "^State:.S" /proc/$(<pid)/status; do sleep 0.01; done; echo >&4'
	mounts=$(readlink /proc/self/ns/mnt; grep -c tracefs /proc/mounts || true)
	perfrig record --trace sched,irq,syscalls,power -- sh -c \
		'./burner 50; readlink /proc/self/ns/mnt >mounts; grep -c tracefs /proc/mounts >>mounts; exec 4<pipe; echo $$ >pid; read -r line <&4'
	assert_equal "$(<mounts)" "$mounts"
	assert_equal "$(perf evlist | sed -n 1,3p | xargs)" "cpu-clock off-cpu sched:sched_waking"
	perf script -G -F trace:comm,event,trace -F sw:comm,event >printed 2>/dev/null
	grep -qE "^ *outsider +sched:sched_waking: comm=sh pid=$(<pid) " printed
	grep -qE 'irq:softirq_entry: vec=' printed
	grep -qE '^ *burner +raw_syscalls:sys_enter: NR ' printed
	refute grep -E '^ *outsider +raw_syscalls' printed
	assert_contains "$(perfrig export --format folded --all-tasks --event sched:sched_waking --comms outsider)" ";echo_builtin;"
	assert_contains "$(perfrig script --all-tasks --event timer:hrtimer_expire_entry)" function=perf_swevent_hrtimer

	assert_equal "$(perfrig report --format tsv | tsv_columns event | sort -u | xargs)" "cpu-clock off-cpu"
	assert_between "$(samples comm burner --event cpu-clock)" 10 1e4
	assert_equal "$(perfrig threads --format tsv | tsv_columns comm | sort | xargs)" "burner grep readlink sh"
	assert_contains "$(perfrig threads --all-tasks)" outsider
}

@test "a running process stays the target, with the children that it starts" {
	needs_privilege
	start sh -c 'until test -e perf.data; do sleep 0.01; done; ./burner 30; true'
	perfrig record --trace irq -p $!
	assert_between "$(samples comm burner)" 5 1e4
	assert_empty "$(perfrig threads --format tsv | tsv_columns comm | sed -E '/^(sh|sleep|burner)$/d')"
}

@test "each system call is kept or counted as lost, apart from the samples" {
	needs_privilege
	calls=(dd if=/dev/zero of=/dev/null bs=1 count=20000 status=none)
	start perfrig record -e cpu-clock -F 10 --trace syscalls -m 64K -- \
		sh -c 'kill -STOP $(cut -d " " -f 4 /proc/$PPID/stat); "$@"; touch ended' sh "${calls[@]}"
	wait_until test -e ended
	agent=$(child_of "${STARTED[-1]}")
	kill -CONT "$agent"
	wait "${STARTED[-1]}"
	agent=
	kept=$(perfrig info --format tsv | awk -F '\t' '$2 ~ /^raw_syscalls/ && $3 == "samples" { sum += $4 } END { print sum }')
	assert_between "$(health lost_trace_events)" 70000 1e6
	assert_between $((kept + $(health lost_trace_events))) 80000 83000
	assert_equal "$(health lost_samples)" 0
	assert_contains "$(perfrig report 2>&1)" "events of --trace lost"
}

@test "wildcards pick tracepoints" {
	needs_privilege
	perfrig record -e 'sched:sched_process_e???' -- sh -c '/bin/true; :'
	assert_equal "$(perf script -F event | sort | uniq -c | xargs)" "2 sched:sched_process_exec: 2 sched:sched_process_exit:"
	run -1 perfrig record -e 'sched:nothing*' -- true
	assert_contains "$output" "has no tracepoint sched:nothing*"
}

@test "a group's events and a PMU's terms are sampled" {
	perfrig record -g -e '{cpu-clock,software/config=2,period=1,name=faults/}:u' -- ./burner 50
	assert_between "$(perf_samples event faults:)" 20 1000
	assert_between "$(samples symbol burn --event cpu-clock:u)" 10 1000
}
