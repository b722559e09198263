#!/usr/bin/env bats
# shellcheck disable=SC2016 # the scripts expand their own variables
# `stat` and `list` on this machine. tests/record/session/hardware.bats has hardware counters.
load ../support/common
load ../support/boards
load ../record/session/recording
load ../mk/project

setup_file() {
	prepare_file
	cc -D_GNU_SOURCE "$ROOT/tests/record/session/other_kernel.c" -o "$BATS_FILE_TMPDIR/other_kernel"
}
setup() {
	prepare_test
	PATH=$BATS_FILE_TMPDIR:$PATH
}
teardown() { stop_started; }

# cell COLUMN EVENT: from the TSV in $output.
cell() {
	tsv_sum "$1" event "$2" <<<"$output"
}

@test "the counts are those of perf stat, with children, and in groups" {
	work=(sh -c 'dd if=/dev/zero of=/dev/null bs=64k count=100 status=none; ls / >/dev/null')
	theirs=$(perf stat -x , -e page-faults:u -- "${work[@]}" 2>&1 | cut -d , -f 1)
	run -0 --separate-stderr perfrig stat --format tsv -e 'page-faults:u,{task-clock,software/config=2,name=faults/}:u' -- "${work[@]}"
	assert_equal "$(tsv_columns event unit counted <<<"$output" | xargs)" "page-faults:u 100.0000 task-clock:u ns 100.0000 faults 100.0000"
	assert_between "$(cell value page-faults:u)" $((theirs * 90 / 100)) $((theirs * 110 / 100))
	assert_equal "$(cell value faults)" "$(cell value page-faults:u)"
	run -0 --separate-stderr perfrig stat --format tsv -i -e page-faults:u -- "${work[@]}"
	assert_between "$(cell value page-faults:u)" 1 $((theirs / 2))
}

@test "a tracepoint's count is exact, and -r gives the mean and its spread" {
	needs_privilege
	echo 900 >calls
	run -0 --separate-stderr perfrig stat --format tsv -r 3 -e 'syscalls:sys_enter_writ?' -- \
		sh -c 'read -r n <calls; echo $((n + 100)) >calls; exec dd if=/dev/zero of=/dev/null bs=1 count=$((n - 1)) status=none'
	assert_equal "$(tsv_columns event value deviation <<<"$output" | xargs)" "syscalls:sys_enter_write 1000 5.7735"
}

@test "the default events come with their ratios, and those that the machine lacks are named" {
	run -0 --separate-stderr other_kernel no-counters perfrig stat --format tsv -- ./burner 100
	assert_between "$(cell value task-clock)" 0.9e8 1e10
	assert_between $(($(cell value user_time) + $(cell value system_time))) 0.9e8 2e8
	assert_between "$(cell value duration_time)" 0.9e8 1e11
	refute_contains "$output" cycles
	# shellcheck disable=SC2154 # `run` sets it
	assert_contains "$stderr" "this machine cannot count cycles"
	run -0 other_kernel all-cores perfrig stat -- ./burner 20
	for words in "CPUs utilized" GHz "insn per cycle" "% of all branches"; do
		assert_contains "$output" "$words"
	done
	run -1 other_kernel no-counters perfrig stat -e cycles -- touch ran
	[[ ! -e ran ]]
}

@test "a user who may not see the kernel gets no zero for what happens there" {
	run -0 --separate-stderr other_kernel own-only perfrig stat --format tsv -- sleep 0.01
	assert_between "$(cell value page-faults:u)" 10 1e4
	refute_contains "$output" context-switches
	assert_contains "$stderr" "and so are context-switches, cpu-migrations"
}

@test "a running process is counted, by make too, and so is the system" {
	cp burner counted-burner
	start_burner ./counted-burner
	run -0 --separate-stderr make -s -f "$ROOT/mk/perf.mk" perf-stat-counted-burner RECORD_DURATION=0.3 PERF_STAT_FLAGS='--format tsv'
	assert_between "$(cell ratio task-clock)" 0.001 1.5
	assert_between "$(cell value duration_time)" 3e8 1e11
	((EUID == 0)) || return 0
	run -0 --separate-stderr perfrig stat -a -C 0 --duration 0.3 --format tsv
	assert_between "$(cell ratio cpu-clock)" 0.2 5
}

@test "failed and cut runs are told" {
	run -0 perfrig stat -r 2 -e task-clock -- sh -c 'test -e second || { touch second; exit 4; }'
	assert_contains "$output" "the command failed in 1 of 2 runs"
	run -0 perfrig stat --duration 0.05 -e task-clock -- sleep 300
	assert_contains "$output" "stopped when the time was up"
	run -1 perfrig stat -- sh -c no-such-program
	refute_contains "$output" task-clock
}

@test "wrong events are refused by name" {
	while IFS='|' read -r events message; do
		run -2 perfrig stat -e "$events" -- true
		assert_contains "$output" "$message"
	done <<-'END'
		{cs,{faults}}|holds another group
		{cs}faults|a comma should come before 'faults'
		cs,,faults|name is missing
		nothing/event=1/|has no PMU 'nothing'
		software/colour=1/|no event or term 'colour'
		software/config=many/|needs a number
		software/config=1|no closing slash
	END
	run -2 perfrig stat -r 2
	assert_contains "$output" "needs a command or --duration"
}

@test "list shows what opens, and nothing else" {
	run -0 --separate-stderr other_kernel no-counters perfrig list --format tsv hardware software
	assert_contains "$output" $'page-faults\tsoftware\tyes\tall'
	refute_contains "$output" hardware
	run -0 perfrig stat -e "$(tsv_columns event <<<"$output" | paste -sd ,)" -- true
	refute_contains "$output" "cannot count"
	((EUID == 0)) || return 0
	assert_equal "$(perfrig list --format tsv 'sched:*_waking' | tsv_columns event kind | xargs)" "sched:sched_waking tracepoint"
}
