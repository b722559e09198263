# Threads that are asleep before the recording begins, and deadlocks, in bank.c.
# shellcheck disable=SC2154 # bats sets stderr
load ../support/common
load ../support/boards

build_bank() {
	"$1" -O2 -g -fno-omit-frame-pointer -D_GNU_SOURCE -pthread -Wl,--build-id "$BATS_TEST_DIRNAME/bank.c" -o "$2"
}

setup_file() {
	build_bank cc "$BATS_FILE_TMPDIR/bank"
}

setup() {
	need_local_recording
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	[[ -z ${bank:-} ]] || kill "$bank"
}

is_stuck() {
	[[ -s pid && $(cat "/proc/$bank"/task/*/stat | grep -c ') S ') == 4 ]]
}

start_bank() {
	"$BATS_FILE_TMPDIR/bank" "$@" >pid 3>&- &
	bank=$!
	wait_until is_stuck
}

# The summary's warnings, on one line and without tids and line numbers.
warnings() {
	perfrig summary "$@" 2>/dev/null | sed '/^Recorded/,$d; s/:[0-9]*[0-9]//g' | xargs -0 | tr -s ' \n' ' '
}

assert_deadlock() {
	assert_contains "$1" "payer waits in debit (bank.c) for a mutex that refunder holds."
	assert_contains "$1" "refunder waits in credit (bank.c) for a mutex that payer holds."
	refute_contains "$1" auditor
}

# waited PATTERN FLAG...: the nanoseconds in the stacks that match.
waited() {
	perfrig export --format folded --cpu-state off "${@:2}" 2>/dev/null |
		awk -v pattern="$1" '$0 ~ pattern { sum += $NF } END { printf "%.0f\n", sum }'
}

@test "a deadlock from before the recording has whole stacks, for all of its time, and after a merge" {
	need_root "sample in the kernel"
	start_bank
	run -0 perfrig record --off-cpu -p "$bank" --duration 0.3
	assert_contains "$output" "process $bank is deadlocked"
	refute_contains "$output" "hardly ran"
	assert_deadlock "$(warnings)"
	local wall_ns
	wall_ns=$(perfrig threads --format tsv --comms payer | tsv_columns wall_ns)
	assert_between "$wall_ns" 3e8 1e11
	assert_equal "$(waited '^payer;.*;pay;debit;.*futex[a-z_]*_.k.' --no-guess)" "$wall_ns"
	assert_equal "$(waited '^auditor;.*;audit;credit;' --no-guess)" "$wall_ns"
	assert_equal "$(perfrig report --format tsv -g none --no-children --sort comm | tsv_sum period comm bank)" "$wall_ns"
	perfrig record -q --off-cpu -o earlier.data -- true
	perfrig record -q --off-cpu -p "$bank" --duration 0.1 -o later.data
	perfrig merge earlier.data later.data -o both.data
	assert_deadlock "$(warnings -i both.data)"
	assert_equal "$(waited ';pay;debit;' -i both.data)" "$(waited ';pay;debit;' -i later.data)"
}

@test "threads that queue behind a sleeper are no deadlock" {
	need_root "sample in the kernel"
	start_bank nap
	perfrig record -q --off-cpu -p "$bank" --duration 0.1
	run -0 perfrig summary
	refute_contains "$output" Deadlock
	assert_contains "$output" "payer: doze (bank.c:"
	assert_contains "$output" "refunder: credit (bank.c:"
}

@test "a deadlock is found without --off-cpu, also through a mutex that inherits priority" {
	need_root "be sure to read another process"
	start_bank inherit
	perfrig record -q -g -p "$bank" --duration 0.1
	assert_deadlock "$(warnings)"
	perfrig record -q -p "$bank" --duration 0.1
	assert_contains "$(warnings)" "payer waits for a mutex that refunder holds."
}

check_board() {
	local device=(--device "qemu:$1") directory=/tmp/sleepers
	need "$2"
	need_board "$1"
	build_bank "$2" stuck-bank
	copy_to_board "$1" stuck-bank $directory/stuck-bank
	on_board "$1" sh -c "$directory/stuck-bank >$directory/pid 2>&1 </dev/null &"
	wait_until on_board "$1" sh -c "[ -s $directory/pid ] && [ \$(cat /proc/\$(cat $directory/pid)/task/*/stat | grep -c ') S ') = 4 ]"
	perfrig record -q "${device[@]}" --off-cpu --process stuck-bank --duration 0.3
	on_board "$1" sh -c "kill \$(cat $directory/pid)"
	perfrig symfs create "${device[@]}" --symfs symfs -i perf.data --from .
	assert_deadlock "$(warnings --symfs symfs)"
	assert_between "$(waited '^payer;.*;pay;debit;.*futex[a-z_]*_.k.' --symfs symfs)" 3e8 1e11
	assert_between "$(waited '^auditor;.*;audit;credit;' --symfs symfs)" 3e8 1e11
}

@test "on an ARM32 board, the deadlock has its functions" {
	check_board armhf arm-linux-gnueabihf-gcc
}

@test "on an arm64 board too, although /proc hides the link register" {
	check_board arm64 aarch64-linux-gnu-gcc
}
