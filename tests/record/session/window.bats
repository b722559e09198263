# shellcheck disable=SC2154,SC2016 # bats sets stderr; the recorded shells expand their own variables
# Runs alone. Markers reach every recording on the machine, and would fire these triggers.
load ../../support/common
load ../../support/boards
load recording

setup_file() {
	prepare_file
	cc -O1 -g -D_GNU_SOURCE -I"$ROOT/include" -Wl,--build-id "$ROOT/tests/time/actor.c" -o "$BATS_FILE_TMPDIR/actor"
}

setup() {
	prepare_test
	cp "$BATS_FILE_TMPDIR/actor" .
}

teardown() {
	stop_started
}

trigger_of() {
	perfrig info -i "$1" 2>/dev/null | sed -n 's/^trigger  *//p'
}

@test "a capture has only the window, and names and unwinds a process from before it" {
	# The subshell that started the actor has long ended, and so have hundreds of others.
	run -0 perfrig record -g --last 0.4 --duration 60 -- sh -c \
		'(./actor spin=200 nap=1500 grind=300 &); for i in $(seq 300); do /bin/true; done'
	assert_contains "$output" "capture 1: the target ended"
	run -0 --separate-stderr perfrig export --format folded
	assert_contains "$output" ";main;act;grind"
	refute_contains "$output" ";spin"
	assert_equal "$(perfrig threads --format tsv 2>/dev/null | tsv_columns comm)" actor
	assert_between "$(perf script -i perf.data -F comm,ip,sym -G | grep -c '^ *actor .* grind$')" 50 400
}

@test "code that a JIT named before the window keeps its name" {
	local map
	map=$(perfrig record -q --last 0.2 -- ./burner 900 jit)
	rm "$map"
	assert_between "$(samples symbol compiled_loop)" 1 700
}

@test "every capture has the kernel's names, and later ones get a number" {
	need_root "sample the kernel"
	perfrig record -q --last 0.3 --trigger stall --captures 3 -o run.data -- sh -c \
		'./burner 0 kernel & ./actor nap=700 mark=other mark=stall nap=1 tick=run.data nap=300 begin=stall tick=run-2.data; kill $!'
	assert_contains "$(trigger_of run.data)" "sent the marker 'stall'"
	assert_contains "$(trigger_of run-2.data)" "sent the marker 'stall'"
	assert_equal "$(trigger_of run-3.data)" "the target ended"
	local file
	for file in run.data run-2.data; do
		run -0 --separate-stderr perfrig report -i $file --comms burner --format tsv
		assert_between "$(tsv_sum overhead dso '[kernel.kallsyms]' <<<"$output")" 50 101
		refute_contains "$(tsv_columns symbol <<<"$output" | sed -n 1,3p)" 0x
	done
}

@test "a long interval fires, and why explains it in a child that began before the window" {
	need_root "record tracepoints"
	run -0 perfrig record --trace sched --call-graph auto,1024 --memory 200 --last 1 --trigger frame:600 -- sh -c \
		'./actor nap=1500 begin=frame end=frame begin=other begin=frame nap=650 end=frame end=other nap=60000; true'
	assert_contains "$output" "capture 1: an interval of 'frame' lasted 600 ms"
	assert_equal "$(perfrig threads --format tsv 2>/dev/null | tsv_columns comm | sort | xargs)" "actor sh"
	run -0 --separate-stderr perfrig why --marker frame --marker-min 600
	assert_contains "$output" 'asleep in `nap`'
	assert_contains "$output" 'until a timer woke it'
}

@test "an interval that never ends fires, and a thread that slept through the window has its stack" {
	need_root "read the stacks of sleeping threads"
	perfrig record -q --off-cpu --last 0.3 --trigger frame:100 -- sh -c \
		'cp actor idler; ./idler nap=60000 & ./actor nap=1000 begin=frame nap=60000'
	assert_equal "$(perfrig markers --format tsv 2>/dev/null | tsv_columns kind name)" $'partial\tframe'
	assert_contains "$(perfrig why --marker frame --marker-min 100 2>/dev/null)" "It never ended"
	assert_contains "$(perfrig export --format folded --cpu-state off --comms idler 2>/dev/null)" "main;act;nap"
}

@test "each capture tells of a deadlock once" {
	need_root "read the stacks of sleeping threads"
	cc -O2 -g -D_GNU_SOURCE -pthread "$ROOT/tests/time/bank.c" -o bank
	perfrig record -q --off-cpu --last 60 --captures 2 --trigger look -- sh -c \
		'./bank >pid & until test -s pid && test "$(cat /proc/$!/task/*/stat | grep -c ") S ")" = 4; do sleep 0.1; done
		./actor mark=look tick=perf.data mark=look nap=60000'
	local file
	for file in perf.data perf-2.data; do
		assert_equal "$(perfrig summary -i $file 2>&1 | grep -c 'Deadlock:')" 1
	done
}

@test "on a board, a program from before the window is named and unwound" {
	need arm-linux-gnueabihf-gcc
	need_board armhf
	arm-linux-gnueabihf-gcc -O1 -g -D_GNU_SOURCE -I"$ROOT/include" "$ROOT/tests/time/actor.c" -o actor
	perfrig deploy --device qemu:armhf --deploy-dir /tmp/window actor
	perfrig record -q --device qemu:armhf --deploy-dir /tmp/window -g --last 0.5 --trigger frame:200 -- \
		actor spin=100 nap=1000 begin=frame grind=60000
	perfrig symfs create --symfs symfs --program actor --device qemu:armhf -i perf.data
	run -0 --separate-stderr perfrig export --format folded --symfs symfs
	assert_contains "$output" ";main;act;grind"
	refute_contains "$output" ";spin"
}

@test "nothing is stored until perfrig mark or a signal fires, and stopping gives a last capture" {
	start perfrig record -q --last 600 --captures 9 -- sh -c 'echo $PPID >keeper; exec ./burner 0'
	wait_until test -s keeper
	sleep 0.5
	refute test -e perf.data
	perfrig mark "it froze"
	wait_until test -e perf.data
	kill -USR2 "${STARTED[-1]}" "$(<keeper)" "$(awk '/^PPid/ { print $2 }' "/proc/$(<keeper)/status")"
	wait_until test -e perf-2.data
	kill -TERM "${STARTED[-1]}"
	wait "${STARTED[-1]}"
	assert_equal "$(trigger_of perf.data)" "perfrig mark sent 'it froze'"
	assert_equal "$(trigger_of perf-2.data)" "the agent got SIGUSR2"
	assert_equal "$(trigger_of perf-3.data)" "the recording ended"
	# Windows may overlap, so the last capture has all that the first had.
	assert_between "$(samples symbol burn)" 1 "$(samples symbol burn -i perf-3.data)"
}

@test "where the budget holds less than the window, the capture says how much" {
	run -0 perfrig record -g --last 600 --memory 6 -- ./burner 700 noise
	assert_contains "$output" "the budget of 6 MB held only"
	run -0 --separate-stderr perfrig report
	assert_contains "$stderr" "of its 600 s window"
	assert_between "$(samples symbol make_noise -g none)" 50 400
}

@test "losses from before the window are not the capture's" {
	perfrig record -q --last 1 -- sh -c 'agent=$(cut -d " " -f 4 /proc/$PPID/stat)
		lose() { kill -STOP $agent; ./actor flood=$1; kill -CONT $agent; }
		lose 9000; sleep 1.8; lose 5000'
	local dropped
	dropped=$(perfrig report 2>&1 | grep -oP '\d+(?= markers dropped)')
	assert_between "$dropped" 1 5000
	assert_equal $((dropped + $(perfrig markers --format tsv 2>/dev/null | grep -c flood))) 5000
}

@test "a command that cannot run spares the last recording" {
	echo old >perf.data
	run -1 perfrig record --last 1 -- sh -c ./absent
	assert_contains "$output" "could not be run"
	assert_equal "$(<perf.data)" old
}

@test "options that cannot work are refused" {
	local flags message
	while IFS='|' read -r flags message; do
		# shellcheck disable=SC2086 # several words
		run -2 perfrig record $flags -- true
		assert_contains "$output" "$message"
	done <<-'CASES'
		--trigger frame|need --last
		--last 1 --trigger :50|needs a marker's name
		--last 1 --trigger frame:1000|cannot hold the interval
		--last 1 --memory 5|needs 6 to 2048
		--last 1 --captures 2 -o -|cannot go to standard output
	CASES
}
