#!/usr/bin/env bats
# PERF_OUT, when two makes share it and when its name looks like an option.
load ../support/common
load ../support/boards

setup() {
	need_local_recording
	cd "$BATS_TEST_TMPDIR" || return
	printf 'PERF_PERFRIG = %s\ninclude %s\n' "$PERFRIG_BUILD/bin/perfrig" "$ROOT/mk/perf.mk" >Makefile
}

@test "two makes in one tree each report their own program" {
	for name in alpha beta; do
		cc -x c - -o $name <<<"#include <time.h>
			#include <unistd.h>
			void work_$name(void) { for (volatile int i = 0; i < 1000000; i++); }
			int main(void) { while (clock() < 50000) work_$name(); while (access(\"go\", F_OK)) usleep(10000); }"
	done
	make -s perf-report PERF_COMMAND=./alpha RECORD_DURATION=100 >alpha.log 2>&1 3>&- &
	first=$!
	wait_until test -e perf-out/perf.data
	make -s perf-report PERF_COMMAND=./beta RECORD_DURATION=100 >beta.log 2>&1 3>&- &
	second=$!
	wait_until grep -q 'waiting for another make' beta.log
	touch go
	wait "$first"
	wait "$second"
	assert_equal "$(grep -o 'work_[a-z]*' alpha.log beta.log | sort -u | xargs)" "alpha.log:work_alpha beta.log:work_beta"
}

@test "no child inherits the lock" {
	run -0 make -s perf-record PERF_COMMAND='ls -l /proc/self/fd/'
	assert_contains "$output" '0 ->'
	refute_contains "$output" '/perf-out'
}

@test "PERF_OUT may start with a dash" {
	cc -x c - -o app <<<'int main(void) { for (volatile int i = 0; i < 30000000; i++); }'
	make -s perf-run perf-baseline perf-diff perf-timeline perf-clean-symfs PERF_OUT=-out \
		PERF_PROGRAMS=app PERF_BUILD_COMMAND=true PERF_DEPLOY_DIR="$PWD/deploy" PERF_COMMAND=app
	[[ -s ./-out/baseline.data && -s ./-out/timeline.json && ! -e ./-out/symfs ]]
}
