# The stacks of a stripped Go program.
load ../support/common
load go

setup_file() {
	need_local_recording
	[[ $(uname -m) == x86_64 ]] || skip "the expected stacks are x86-64's"
	cd "$BATS_FILE_TMPDIR" || return
	go_build app workload.go with_c.go
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# record METHOD JOB
record() {
	perfrig record -e cpu-clock:u --call-graph "$1" -o perf.data -- "$BATS_FILE_TMPDIR/app" "$2"
	go_fold
}

@test "every stack of a goroutine is exact, with its inlined calls and lines" {
	record auto calls
	assert_go_callers main.mix 'main.middle;main.leaf;main.inlined'
	assert_go_callers main.framed main.middle
	assert_between "$(complete_share)" 97 100
	assert_contains "$(perfrig report --sort srcline 2>&1)" workload.go:
}

@test "the system stack leads back to its goroutine, from the clock and from C" {
	record auto clock
	assert_go_callers time.Now 'main.clock'
	assert_between "$(complete_share)" 97 100
	record auto c
	assert_go_callers runtime.asmcgocall 'main.callC;main._Cfunc_c_middle;runtime.cgocall'
	assert_between "$(complete_share)" 97 100
}

@test "the collector's stacks get no caller from other stacks" {
	record auto allocate
	assert_contains "$(<stacks)" 'runtime.systemstack;runtime.gcBgMarkWorker.func'
	assert_empty "$(grep 'systemstack;runtime.gcBgMarkWorker.func' stacks |
		grep -vE '^([^;]+;[^;]+;runtime.gcBgMarkWorker;|)runtime.systemstack;')"
}

@test "a right chain of frame pointers is complete, and Go is given no C compiler's flag" {
	record fp clock
	assert_between "$(complete_share)" 90 100
	record fp calls
	assert_contains "$(<stacks)" 'main.repeat;main.middle;main.framed'
	# main.leaf has no frame, and its caller is called through a pointer.
	assert_contains "$(<notes)" "are guessed in app: Go keeps no frame record"
	refute_contains "$(<notes)" " -f"
	refute_contains "$(perfrig audit "$BATS_FILE_TMPDIR/app")" " -f"
}
