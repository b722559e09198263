# `-g` finds the size of its stack copies.
load ../support/common

setup() {
	need_local_recording
	cd "$BATS_TEST_TMPDIR" || return
	gcc -O1 -fomit-frame-pointer -pthread "$BATS_TEST_DIRNAME/large_frames.c" -o app
}

# record OPTION... -- ARGUMENT...: a low rate, so that a busy machine loses no samples.
record() {
	perfrig record -e cpu-clock:u -F 250 -o perf.data "$@"
	perfrig export --format folded --no-inline >stacks
}

# Prints how many samples in `spin` have a stack that matches.
count() {
	awk -v pattern="$1" '/;spin/ && $0 ~ pattern { sum += $NF } END { print sum + 0 }' stacks
}

@test "copies grow until the stacks are whole, in the main thread and in others" {
	local arguments
	for arguments in 20 48 '20 thread'; do
		# shellcheck disable=SC2086 # two words
		record -g -- ./app $arguments
		assert_between "$(count ';outer;descend;')" 50 170
	done
}

@test "a size that the user gives is kept" {
	record --call-graph auto,8192 -- ./app 20
	assert_between "$(count '^app;descend;')" 50 170
	assert_equal "$(count ';outer;')" 0
}

@test "copies stay small where none would be large enough, or the ring is" {
	record -g -- ./app 200
	assert_between "$(stat -c %s perf.data)" 400000 2000000
	record -g -m 64K -- ./app 20
	assert_between "$(count '^app;descend;')" 50 170
	assert_equal "$(count ';outer;')" 0
}
