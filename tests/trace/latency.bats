#!/usr/bin/env bats
# `perfrig latency`, on a workload with known delays: see delays.c.
load ../support/common
load tracefs

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	use_recording traces
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

# cell FILE KIND COLUMN OPTION...: that column of the first row.
cell() {
	perfrig latency -i "$1" --of "$2" --format tsv "${@:4}" 2>/dev/null | tsv_columns "$3" | sed -n 1p
}

@test "markers and sleeps have their known counts, medians and worst cases" {
	for board in armhf arm64; do
		read -r start length <$board.slow
		assert_equal "$(cell $board.data marker count --comms delays)" 20
		assert_between "$(cell $board.data marker p50_ns --comms delays)" 2e6 20e6
		# An emulator may stall in any step, so the long one is picked by its time.
		slow=(--comms delays --time "${start:0:-9}.${start: -9},")
		assert_between "$(cell $board.data marker max_ns "${slow[@]}")" 80e6 "$length"
		assert_between "$(cell $board.data marker max_time_ns "${slow[@]}")" "$start" $((start + length - 80000000))
		inside=(--comms delays --marker step --name clock_nanosleep)
		assert_equal "$(cell $board.data syscall count "${inside[@]}")" 20
		assert_between "$(cell $board.data syscall max_ns "${inside[@]}" "${slow[@]}")" 80e6 "$length"
	done
}

@test "a 32-bit program on a 64-bit kernel has its own calls' names" {
	rows=$(perfrig latency -i arm64.data --of syscall --format tsv | tsv_columns name comm count)$'\n'
	for row in 'getppid delays 100' 'getppid delays32 100' 'rt_sigreturn delays 3' 'sigreturn delays32 3' \
		'execve sh 2' 'set_tls delays32 1'; do
		assert_contains "$rows" "${row// /$'\t'}"$'\n'
	done
	refute_contains "$rows" 'syscall '
}

@test "a starved thread has its known delay, and only the target is shown unless asked" {
	for board in armhf arm64; do
		assert_equal "$(cell $board.data wakeup count --comms victim)" 2
		assert_between "$(cell $board.data wakeup max_ns --comms victim)" 60e6 100e6
		refute_contains "$(perfrig latency -i $board.data --of wakeup)" rcu_
		assert_contains "$(perfrig latency -i $board.data --of wakeup --all-tasks)" rcu_
	done
}

@test "interrupts agree with the entries and exits that perf prints" {
	need perf
	for board in armhf arm64; do
		expected=$(perf script -i $board.data -G -F cpu,time,event,trace --ns 2>/dev/null | awk '
			{ sub(/\./, "", $2) }
			/irq_handler_entry.*name=arch_timer/ { start[$1] = $2 + 0 }
			/irq_handler_exit/ && $1 in start { count++; total += $2 - start[$1]; delete start[$1] }
			END { printf "%d %d\n", count, total }')
		assert_equal "$(cell $board.data irq count --name arch_timer) $(cell $board.data irq total_ns --name arch_timer)" "$expected"
		names=$(perfrig latency -i $board.data --of irq --format tsv | tsv_columns name)
		assert_contains "$names" softirq:TIMER
		assert_contains "$names" 'Function call interrupts'
	done
}

@test "the text has a histogram that adds up, and the worst one's time" {
	text=$(perfrig latency -i armhf.data --of marker)
	assert_equal "$(awk '$3 == "-" { sum += $6 } END { print sum }' <<<"$text")" 20
	time_ns=$(cell armhf.data marker max_time_ns)
	assert_contains "$text" " $((time_ns / 1000000000)).${time_ns: -9:6} "
	assert_contains "$(cell armhf.data marker histogram)" ' 67108864:1'
}

@test "a recording that lacks the events says how to record them" {
	use_recording boards local.data
	for advice in 'syscall --trace syscalls' 'irq --trace irq' 'wakeup --trace sched' 'marker perfrig_mark_begin'; do
		run -1 perfrig latency -i local.data --of "${advice%% *}"
		assert_contains "$output" "${advice#* }"
	done
	run -2 perfrig latency -i local.data
}

@test "the calls of 64-bit and 32-bit x86 programs are counted as strace counts them" {
	need strace i686-linux-gnu-gcc
	need_tracefs
	for compiler in cc i686-linux-gnu-gcc; do
		$compiler -O1 -D_GNU_SOURCE -static -pthread -I"$ROOT/include" "$BATS_TEST_DIRNAME/delays.c" -o delays
		with_tracefs perf record -q -N -e 'raw_syscalls:*' -o calls.data -- ./delays
		# Markers make calls that depend on whether a recorder is listening.
		known='^(getppid|.*sigreturn|clock_nanosleep|brk|tgkill|set_.*|readlink.*|ugetrlimit|prlimit64|write) '
		strace -o traced ./delays
		assert_same_lines <(perfrig latency -i calls.data --of syscall --format tsv | tsv_columns name count |
			tr '\t' ' ' | grep -E "$known" | sort) \
			<(sed -n 's/(.*//p' traced | sort | uniq -c | awk '{ print $2, $1 }' | grep -E "$known" | sort)
	done
}
