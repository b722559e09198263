# shellcheck disable=SC2154 # bats sets stderr
# Runs alone. Markers reach every recording on the machine, so only this file sends any.
load ../support/common
load ../support/boards

build_actor() {
	"$1" -O1 -g -D_GNU_SOURCE -I"$ROOT/include" -Wl,--build-id "$BATS_TEST_DIRNAME/actor.c" -o "$2"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_actor cc actor
}

setup() {
	need_local_recording
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR/actor" .
}

teardown() {
	touch stop
}

thread_ns() {
	perfrig threads --format tsv 2>/dev/null | tsv_sum "$1" tid "$2"
}

markers() {
	perfrig markers --format tsv "${@:2}" 2>/dev/null | tsv_columns "$1" | tr '\t\n' ' ,'
}

has_marker() {
	[[ $(markers name) == *"$1,"* ]]
}

@test "a recording has the switches, priorities and preemptions of two processes on one core" {
	perfrig record -q -- sh -c './actor pin spin=200 nap=100 & nice -n 1 ./actor pin spin=200 nap=100; wait'
	run -0 --separate-stderr perfrig threads --format tsv --comms actor
	assert_between "$(tsv_sum blocked_ns <<<"$output")" 1.9e8 1e12
	assert_between "$(tsv_sum runnable_ns <<<"$output")" 1 1e12
	assert_contains "$(tsv_columns preempted_by <<<"$output")" ":"
	assert_equal "$(tsv_columns priority <<<"$output" | sort | xargs)" "$((120 + $(nice))) $((121 + $(nice)))"
}

@test "on a board, wake-ups are seen, and so is a marker" {
	need arm-linux-gnueabihf-gcc
	need_board armhf
	build_actor arm-linux-gnueabihf-gcc actor
	perfrig deploy --device qemu:armhf --deploy-dir /tmp/time actor
	perfrig record -q --device qemu:armhf --deploy-dir /tmp/time -- actor spin=100 mark=half nap=100
	run -0 perfrig threads
	refute_contains "$output" "no wake-ups"
	assert_equal "$(markers 'comm name')" "actor half,"
}

@test "a process that sleeps through a recording is blocked for all of it" {
	sleep 60 3>&- &
	local sleeper=$!
	perfrig record -q -p $sleeper --duration 0.5
	kill $sleeper
	assert_between "$(thread_ns blocked_ns $sleeper)" 4e8 1e10
}

@test "the marker socket never stands in for a closed standard stream" {
	perfrig record -q -- sh -c './actor mark=quiet >&-'
	assert_equal "$(markers name)" "quiet,"
	run -0 perfrig markers
	refute_contains "$output" dropped
}

@test "without switch records, threads says what is missing" {
	perfrig record -q --no-switch-events -- ./actor spin=50
	run -0 --separate-stderr perfrig threads --format json
	assert_contains "$stderr" "no context switches"
	assert_contains "$output" '"blocked_ns":null'
}

@test "--off-cpu weighs the stacks at which a thread slept by time" {
	need_root "sample in the kernel"
	perfrig record -q --off-cpu -- ./actor spin=100 nap=300
	assert_between "$(perfrig script --format tsv --cpu-state off 2>/dev/null | tsv_columns period stack |
		awk '/main;(act;)?nap;/ { sum += $1 } END { print sum }')" 2.95e8 6e8
	assert_equal "$(perfrig report --format tsv --cpu-state on | tsv_columns event | sort -u)" cpu-clock
	assert_between "$(perfrig report --format tsv --cpu-state both | tsv_sum period event cpu-clock)" 3.8e8 1e10
}

@test "markers from two processes come in order, nest, and enclose the right samples" {
	perfrig record -q -- sh -c './actor begin=frame spin=150 begin=frame end=frame end=frame grind=150;
		perfrig mark "from a script"; ./actor mark=last begin=open'
	assert_equal "$(markers 'kind name')" \
		"interval frame,interval frame,instant from a script,instant last,partial open,"
	assert_equal "$(markers name --marker frame --marker-min 100)" "frame,"
	run -0 --separate-stderr perfrig report --format tsv --marker frame
	assert_between "$(tsv_sum overhead symbol spin <<<"$output")" 80 100
	assert_equal "$(tsv_sum samples symbol grind <<<"$output")" 0
	run -1 perfrig report --marker absent
	assert_contains "$output" "no marker 'absent'"
}

@test "a process that ran before the recording is heard, outlives a killed agent, and is heard again" {
	./actor tick=stop 3>&- &
	local actor=$! recorder
	perfrig record -q -p $actor 3>&- &
	recorder=$!
	wait_until has_marker tick
	kill -KILL "$(xargs <"/proc/$recorder/task/$recorder/children")"
	wait $recorder || true
	rm perf.data
	perfrig record -q -p $actor 3>&- &
	recorder=$!
	wait_until has_marker tick
	touch stop
	wait $actor
	wait $recorder
	assert_equal "$(markers pid | tr , '\n' | sort -u)" $actor
}

@test "every marker of a flood is either recorded or counted as dropped" {
	perfrig record -q -- ./actor flood=100000
	run -0 --separate-stderr perfrig markers --format tsv
	local dropped
	dropped=$(sed -n 's/.*warning: \([0-9]*\) markers dropped.*/\1/p' <<<"$stderr")
	assert_equal $((${#lines[@]} - 1 + ${dropped:-0})) 100000
}

@test "marker.h compiles cleanly as strict C and as C++, in several files of one program" {
	need c++
	printf '#include <perfrig/marker.h>\nvoid other(void);\nvoid other(void) { perfrig_mark("x"); }\n' >other.c
	printf '#include <perfrig/marker.h>\nint main() { errno = 7; perfrig_mark("y"); return errno; }\n' >main.cc
	cc -std=c99 -pedantic -Wall -Wextra -Werror -I"$ROOT/include" -c other.c
	c++ -std=c++11 -pedantic -Wall -Wextra -Werror -I"$ROOT/include" main.cc other.o -o both
	run -7 ./both
}

@test "cpu shows each process's use, with odd names and children that came and went" {
	cp actor 'a) (b c'
	cp "$(command -v sh)" spawner
	local started=$EPOCHREALTIME
	# shellcheck disable=SC2016
	run -0 --separate-stderr perfrig cpu --format tsv -- sh -c '
		"./a) (b c" spin=600 nap=1100 &
		./spawner -c "for i in \$(seq 30); do ./actor spin=20; done; sleep 1.1"; wait'
	local odd spawned
	odd=$(tsv_sum cpu comm 'a) (b c' <<<"$output")
	spawned=$(awk '{ print $1 + $2 }' <<<"$(tsv_sum cpu comm spawner <<<"$output") $(tsv_sum cpu comm actor <<<"$output")")
	assert_between "$(awk '{ print $1 / $2 }' <<<"$spawned $odd")" 0.8 1.5
	assert_between "$odd" "$(awk '{ print 55 / ($1 - $2) }' <<<"$EPOCHREALTIME $started")" 38
	assert_contains "$(perfrig cpu --threads --duration 0.1 --format tsv | tsv_columns pid tid)" "$$"$'\t'"$$"
}

@test "without perf events, top and make perf-report show CPU use instead" {
	cc -D_GNU_SOURCE "$ROOT/tests/record/session/other_kernel.c" -o other_kernel
	run -0 ./other_kernel absent perfrig top -- ./actor spin=300 nap=600
	assert_contains "$output" "Showing CPU use by process instead"
	assert_contains "$output" "Ended children"
	run -0 ./other_kernel absent make -f "$ROOT/mk/perf.mk" perf-report RECORD_DURATION=0.2 \
		PERF_PERFRIG="$PERFRIG_BUILD/bin/perfrig"
	assert_contains "$output" "Ended children"
	run -0 make -f "$ROOT/mk/perf.mk" perf-cpu RECORD_DURATION=0.2 PERF_PERFRIG="$PERFRIG_BUILD/bin/perfrig"
	assert_contains "$output" "Ended children"
}

@test "while the agent is stopped and switches overflow their ring, the threads' time is unknown" {
	need perf
	perfrig record -q -m 8 -e cpu-clock -F 100 -- sh -c \
		'touch ready; while [ ! -e go ]; do sleep 0.01; done
		timeout 1 taskset -c 0 perf bench sched pipe -l 100000000; touch over
		while [ ! -e stop ]; do sleep 0.01; done' 3>&- &
	local recorder=$! agent
	wait_until test -e ready
	agent=$(xargs <"/proc/$recorder/task/$recorder/children")
	kill -STOP "$agent"
	touch go
	wait_until test -e over
	kill -CONT "$agent"
	touch stop
	wait $recorder
	run -0 --separate-stderr perfrig threads --format tsv --comms sched-pipe
	assert_between "$(($(tsv_sum unknown_ns <<<"$output") * 100 / $(tsv_sum wall_ns <<<"$output")))" 50 100
}
