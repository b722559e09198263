#!/usr/bin/env bats
# A new recording harms neither an earlier one, nor one that is still being made.
# shellcheck disable=SC2016 # the scripts expand their own variables
load ../../support/common
load ../../support/boards
load recording

setup_file() { prepare_file; }
setup() { prepare_test; }
teardown() { stop_started; }

# record_into KB: the disk takes no more than that.
record_into() {
	run -1 bash -c 'ulimit -f "$1"; exec perfrig record -g -- ./burner' bash "$1"
}

# Makes an ssh that never answers, and says that it was called.
stall_ssh() {
	printf '#!/bin/sh\ntouch connecting; exec tail --pid=$PPID -f /dev/null\n' >ssh
	chmod +x ssh
	PATH=$PWD:$PATH
}

@test "tries on a full disk keep the last good recording, whether or not they store something" {
	perfrig record -- ./burner 50
	cp perf.data good
	record_into 0
	record_into 0
	refute_contains "$output" "keeps what was recorded"
	assert_equal "$(echo perf.data*)" perf.data
	cmp good perf.data

	record_into 200
	cp perf.data first-try
	record_into 200
	assert_contains "$output" "the last finished one is still perf.data.old"
	cmp good perf.data.old
	cmp first-try perf.data.unfinished
}

@test "nothing replaces a recording that is being made" {
	perfrig record -o other.data -- ./burner 50
	start perfrig record -- ./burner
	recorder=$!
	wait_until has_samples 1
	for command in 'record -o perf.data -- true' 'merge other.data -o perf.data' 'export -i other.data -o perf.data'; do
		# shellcheck disable=SC2086 # several words
		run -1 perfrig $command
		assert_contains "$output" "another perfrig is still recording to perf.data"
	done
	kill -TERM "$recorder"
	wait "$recorder"
	assert_equal "$(echo perf.data*)" perf.data
	assert_contains "$(perfrig report --strict --sort comm)" burner
}

@test "a recorder holds its path while it connects, and frees it however it ends" {
	stall_ssh
	for signal in TERM KILL; do
		rm -f connecting perf.data
		start perfrig record --device ssh://stalled
		recorder=$!
		wait_until test -e connecting
		run -1 perfrig record -- true
		assert_contains "$output" "another perfrig is still recording"
		kill -$signal "$recorder"
		wait "$recorder" || true
		[[ $signal == KILL || ! -e perf.data.starting ]]
		perfrig record -- true
		assert_equal "$(echo perf.data*)" perf.data
	done
}

@test "a signal leaves no half-made output" {
	need strace
	perfrig record -o a.data -- ./burner 50
	echo earlier >out
	for signal in HUP TERM; do
		for command in 'merge a.data' 'export -i a.data'; do
			# The signal comes with the first write, when the file is there.
			# shellcheck disable=SC2086 # several words
			run strace -o /dev/null -e trace=write -e inject=write:signal=$signal perfrig $command -o out
			assert_equal "$(kill -l "$status") $(echo out*) $(<out)" "$signal out earlier"
		done
	done
}
