#!/usr/bin/env bats
# shellcheck disable=SC2016 # the scripts expand their own variables
# An agent that gets no CPU: what it loses is counted by kind, and never gives a wrong name.
load ../../support/common
load ../../support/boards
load recording
load swapper

setup_file() {
	prepare_file
	build_swapper "$BATS_FILE_TMPDIR"
	cc -D_GNU_SOURCE "$BATS_TEST_DIRNAME/other_kernel.c" -o "$BATS_FILE_TMPDIR/other_kernel"
}
setup() {
	prepare_test
	cp "$BATS_FILE_TMPDIR"/{swapper,*.so} .
	PATH=$BATS_FILE_TMPDIR:$PATH
}
teardown() {
	[[ -z ${agent:-} ]] || kill -CONT "$agent" 2>/dev/null || true
	stop_started
}

# Each CPU has rings of its own. A workload that moves might overflow none of them.
ON_ONE_CPU=(taskset -c 0)

# record_on KERNEL OPTIONS...: starts a recording in which every page fault is a sample, and sets $host.
record_on() {
	local kernel=(other_kernel "$1")
	[[ $1 != this ]] || kernel=()
	rm -f perf.data marked faults
	start "${kernel[@]}" perfrig record -e page-faults:u -c 1 "${@:2}" >faults 2>errors
	host=$!
	[[ $1 == this ]] || { wait_until test -e marked && host=$(child_of "$host"); }
}

# Lets a stopped agent go on once its command has ended, and waits for the recording.
resume_at_end() {
	wait_until test -s faults
	agent=$(child_of "$host")
	kill -CONT "$agent"
	wait "${STARTED[-1]}"
	agent=
}

@test "after mappings are lost, no sample goes to the library that was unloaded, and the reason is given" {
	for kernel in this 3.4; do
		record_on $kernel -c 5 -m 256K -- "${ON_ONE_CPU[@]}" ./swapper mark stop churn=1500 load touch=2500 unload
		resume_at_end
		assert_equal "$(samples symbol never_runs)" 0
		assert_between "$(samples dso '[in doubt]')" 450 1e9
		assert_between "$(health lost_task_records)" 100 1600
		assert_contains "$(<errors)" "records of tasks and mappings"
		refute_contains "$(perf script -F ip,sym)" never_runs
	done
	run -3 perfrig report --strict
	assert_contains "$output" "in [in doubt]: records of mappings were lost"
	refute_contains "$output" "100.0% of samples are named"
}

@test "the process is read again, and its own code keeps its names all through" {
	for kernel in this 3.4; do
		record_on $kernel -m 256K -- "${ON_ONE_CPU[@]}" ./swapper mark stop churn=1500 load own=300 touch=300 go repeat=0 touch=1 switch=20
		wait_until has_samples 20 symbol runs
		kill -TERM "$host"
		wait "${STARTED[-1]}"
		assert_equal "$(samples symbol never_runs)" 0
		assert_between "$(samples symbol own_work)" 300 302
		assert_between "$(samples dso '[in doubt]')" 300 1e9
	done
}

@test "a process that has loaded nothing keeps its names, whatever else is lost" {
	cp swapper bystander
	start ./bystander load spin=1 mark repeat=0 spin=1000
	wait_until test -e marked
	bystander=$!
	mkfifo gate
	start sh -c 'read -r _ <gate; exec "$@" ./swapper churn=1500 load spin=100000' sh "${ON_ONE_CPU[@]}" >faults
	start perfrig record -e cpu-clock:u -F 200 -m 256K -p "$bystander,$!" 2>errors
	host=$!
	wait_until has_samples 1 symbol runs
	agent=$(child_of "$host")
	kill -STOP "$agent"
	echo >gate
	wait_until test -s faults
	kill -TERM "$host"
	resume_at_end
	assert_between "$(health lost_task_records)" 100 1e9
	assert_between "$(samples symbol runs --comms bystander)" 1 1e9
	assert_equal "$(samples dso '[in doubt]' --comms bystander)" 0
}

@test "kept and lost samples add up to those taken, when the loss is the last thing to happen" {
	for kernel in this 5.15; do
		record_on $kernel -m 64K -- ./swapper mark load stop touch=30000 switch=3000
		resume_at_end
		lost=$(health lost_samples)
		assert_between "$lost" 20000 1e9
		assert_between $((lost + $(samples))) $(($(<faults) * 98 / 100)) $(($(<faults) * 102 / 100))
		assert_contains "$(<errors)" "$lost samples"
		assert_between "$(health lost_switches)" 1000 1e9
		assert_equal "$(health lost_task_records)" 0
	done
}

@test "lost switches are not counted as samples" {
	record_on this -m 64K -- ./swapper stop switch=3000
	resume_at_end
	assert_between "$(health lost_switches)" 1000 1e9
	assert_equal "$(health lost_samples)" 0
}

@test "code that was mapped on a CPU outside --cpu has its name" {
	taskset -c 1 true || skip "there is only one CPU"
	start taskset -c 0 perfrig record -e page-faults:u -c 1 -C 1 -- sh -c 'echo $$ >pid; exec ./swapper load mark repeat=0 touch=1 switch=20'
	wait_until test -e marked
	taskset -pc 1 "$(<pid)"
	wait_until has_samples 20 symbol runs
}
