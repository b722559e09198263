# Running, waiting for a core and sleeping, on the recordings of tests/recordings/boards.sh.
load ../support/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	use_recording boards
}

thread_ns() {
	tsv_sum "$1" tid "$2" <table
}

# check_rivals DEVICE CPU_TOLERANCE_PERCENT MOST_BLOCKED_NS: against each process's own CPU clock.
check_rivals() {
	local pid cpu_ns
	perfrig threads -i "rivals-$1.data" --format tsv --comms actor >table 2>notes
	assert_equal "$(wc -l <"rivals-$1.spent")" 2
	while read -r pid cpu_ns; do
		assert_between "$(thread_ns cpu_ns "$pid")" $((cpu_ns * (100 - $2) / 100)) $((cpu_ns * (100 + $2) / 100))
		assert_between "$(thread_ns runnable_ns "$pid")" 8e8 1e12
		assert_between "$(thread_ns blocked_ns "$pid")" 4.8e8 "$3"
		assert_equal "$(thread_ns wall_ns "$pid")" \
			$(($(thread_ns cpu_ns "$pid") + $(thread_ns runnable_ns "$pid") + $(thread_ns blocked_ns "$pid")))
	done <"rivals-$1.spent"
}

@test "two processes on one core each run, wait for it and sleep" {
	check_rivals local 3 7e8
}

@test "the same on a board, where wake-ups are seen" {
	check_rivals armhf 15 1e9
	refute grep "no wake-ups" notes
	assert_contains "$(tsv_columns preempted_by <table)" "actor:"
}
