# shellcheck disable=SC2154 # bats sets stderr
load ../../support/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# scene FILE BOOT_ID BOOT_SECOND SECOND PID NAME [MACHINE]: runs for 4 ms, and then waits for 6.
scene() {
	"$PERFRIG_BUILD/tests/report/export/compose" "$2" "$3" ${7:+"$7"} >"$1" <<-END
		${4}000 $5 comm $6
		${4}000 $5 jit $6_code
		${4}000 $5 kernel $2_kernel
		${4}001 $5 begin frame
		${4}002 $5 user
		${4}003 $5 system
		${4}003 $5 end frame
		${4}004 $5 out
		${4}005 99 mark everywhere
		${4}010 0 span
	END
}

# listing COMMAND COLUMN...
listing() {
	perfrig "$1" --format tsv 2>/dev/null | tsv_columns "${@:2}" | tr '\t\n' ' ,'
}

stacks() {
	perfrig export --format folded "$@" 2>/dev/null | LC_ALL=C sort
}

@test "recordings made at once share the clock and the kernel, and a marker counts once" {
	scene a one 100 1 10 camera
	scene b one 101 1 20 encoder
	run -0 --separate-stderr perfrig merge a b -o perf.data
	assert_empty "$stderr"
	assert_equal "$(stat -c %a perf.data)" 600
	assert_equal "$(stacks)" "$(stacks -i a && stacks -i b)"
	assert_equal "$(listing markers time_ns name)" "1001000000 frame,1001000000 frame,1005000000 everywhere,"
}

@test "the gap between two recordings is neither running nor waiting" {
	need jq
	scene a one 100 1 10 camera
	scene b one 100 5 10 camera
	perfrig merge b a -o perf.data
	assert_equal "$(listing threads pid comm cpu_ns runnable_ns blocked_ns)" \
		"10 camera 4000000 0 6000000,10 camera 4000000 0 6000000,"
	assert_equal "$(perfrig export --format firefox | jq -c '[.threads[] | select(.pid == "10") | .tid]')" '[10,"10#2"]'
}

@test "an interval does not reach across the gap" {
	printf '1 10 user\n2 10 begin frame\n3 10 user\n' | "$PERFRIG_BUILD/tests/report/export/compose" one 1 >a
	printf '7 10 user\n8 10 end frame\n9 10 user\n' | "$PERFRIG_BUILD/tests/report/export/compose" one 1 >b
	run -0 perfrig merge a b -o perf.data
	assert_contains "$output" "left out of it: 1"
	assert_equal "$(listing markers kind duration_ns)" "partial 1000000,"
}

@test "another boot is aligned by wall clock, with its own pids and no wrong kernel name" {
	scene a one 100 5 10 camera
	scene b two 102 1 10 encoder
	run -0 perfrig merge a b -o perf.data
	assert_contains "$output" "aligned by wall clock"
	assert_equal "$(listing markers time_ns pid name)" \
		"3001000000 4194303 frame,3005000000 4194302 everywhere,5001000000 10 frame,5005000000 99 everywhere,"
	assert_equal "$(stacks --pid 10)" "$(stacks -i a)"
	assert_equal "$(stacks --pid 4194303)" $'encoder;encoder_code 1\nencoder;encoder_code;[unknown]_[k] 1'
}

@test "what cannot be joined is refused, and the old output stays" {
	scene a one 100 1 10 camera
	scene arm two 100 1 10 camera armv7l
	scene clockless three 0 1 10 camera
	echo old >out
	run -1 perfrig merge a a -o out
	assert_contains "$output" "would count twice"
	run -1 perfrig merge a arm -o out
	assert_contains "$output" "one architecture"
	run -1 perfrig merge a clockless -o out
	assert_contains "$output" "no wall-clock time"
	run -1 perfrig merge a "$ROOT/tests/fuzz/cases/recording/pipe.data" -o out
	assert_contains "$output" "not recorded by perfrig"
	run -2 perfrig merge a out -o out
	run -2 perfrig merge a - -o out
	run -2 perfrig merge a
	assert_equal "$(echo out* && cat out)" $'out\nold'
}

@test "real recordings of two builds at one path keep their stacks and times" {
	need_local_recording
	for name in first second; do
		cat >work.c <<-END
			#include <time.h>
			static volatile long sink;
			__attribute__((noinline)) void $name(void) { for (int i = 0; i < 100000; i++) sink++; }
			int main(void) { while (clock() < 100000) $name(); return 0; }
		END
		cc -O1 -Wl,--build-id work.c -o work
		perfrig record -e cpu-clock --call-graph dwarf -o $name.data -- ./work
		mkdir $name && cp work $name
		perfrig symfs create --symfs symfs --from $name -i $name.data
	done
	perfrig merge first.data second.data -o perf.data
	for name in first second; do
		pid=$(perfrig threads -i $name.data --comms work --format tsv | tsv_columns pid)
		assert_contains "$(stacks --symfs symfs --pid "$pid")" "main;$name "
		assert_equal "$(stacks --symfs symfs --pid "$pid" | grep ';main')" \
			"$(stacks --symfs symfs -i $name.data | grep ';main')"
		assert_equal "$(perfrig threads --pid "$pid" --format tsv)" "$(perfrig threads -i $name.data --pid "$pid" --format tsv)"
	done
}

@test "an input without context switches takes nothing from the others, also when joined again" {
	need_root "record time off the CPU"
	perfrig record -e cpu-clock -g --no-switch-events -o plain.data -- timeout 0.1 yes >/dev/null
	perfrig record --off-cpu -o waits.data -- sleep 0.2
	perfrig record -e cpu-clock -g --no-switch-events -o late.data -- true
	waited() { perfrig report -i "$1" --cpu-state off --sort comm --format tsv | tsv_sum period comm sleep; }
	times() { perfrig threads -i "$1" --comms "$2" --format tsv | tsv_columns {cpu,runnable,blocked}_ns; }
	assert_between "$(waited waits.data)" 1.9e8 1e11
	perfrig merge waits.data late.data -o first.data
	perfrig merge plain.data first.data -o both.data
	for joined in first.data both.data; do
		assert_equal "$(waited $joined)" "$(waited waits.data)"
		assert_equal "$(times $joined sleep)" "$(times waits.data sleep)"
	done
	assert_equal "$(times both.data yes)" "$(times plain.data yes)"
	assert_contains "$(perfrig threads -i both.data 2>&1)" "some threads were recorded without context switches"
}
