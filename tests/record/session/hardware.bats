#!/usr/bin/env bats
# shellcheck disable=SC2016 # the board's shell expands its own variables
# A board like a real one: it has big and little cores, their PMUs have the wrong interrupts, its cores
# come and go, and its memory is short.
load ../../support/common
load ../../support/boards
load recording
load swapper

CPU1=/sys/devices/system/cpu/cpu1/online

# Puts an emulator on PATH that gives the board little memory, and a device tree with those PMUs.
spoil_emulator() {
	mkdir "$BATS_FILE_TMPDIR/bin"
	cat >"$BATS_FILE_TMPDIR/bin/qemu-system-aarch64" <<-EOF
		#!/bin/sh -e
		'$(command -v qemu-system-aarch64)' "\$@" -m 256 -machine dumpdtb=board.dtb
		fdtput -r board.dtb /pmu
		cpu=0
		for core in a53 a72; do
			fdtput -p -t s board.dtb /pmu\$cpu compatible arm,cortex-\$core-pmu
			fdtput board.dtb /pmu\$cpu interrupts 0 \$((200 + cpu)) 4
			fdtput board.dtb /pmu\$cpu interrupt-affinity \$(fdtget board.dtb /cpus/cpu@\$cpu phandle)
			cpu=1
		done
		exec '$(command -v qemu-system-aarch64)' "\$@" -m 256 -dtb board.dtb
	EOF
	chmod +x "$BATS_FILE_TMPDIR/bin/qemu-system-aarch64"
	export PATH=$BATS_FILE_TMPDIR/bin:$PATH
}

setup_file() {
	local file
	need aarch64-linux-gnu-gcc fdtput qemu-system-aarch64
	spoil_emulator
	need_private_board arm64
	export SYMFS=$BATS_FILE_TMPDIR/symfs
	mkdir -p "$SYMFS/root"
	build_swapper "$SYMFS/root" aarch64-linux-gnu-gcc
	for file in swapper idle.so busy.so; do
		copy_to_board arm64 "$SYMFS/root/$file" "/root/$file"
	done
}
setup() {
	cd "$BATS_TEST_TMPDIR" || return
}
teardown() {
	on_board arm64 sh -c "echo 1 >$CPU1; rm -f /mnt/filler"
}

# record_script SCRIPT OPTIONS...: the script may stop and continue $agent.
record_script() {
	perfrig record --device qemu:arm64 -a -e cpu-clock "${@:2}" -- \
		sh -c "agent=\$(cut -d ' ' -f 4 /proc/\$PPID/stat); $1"
}

killed() {
	sed -n 's/.*Killed process [0-9]* (\([^)]*\)).*/\1/p' "$(board_field arm64 console)"
}

@test "a PMU whose interrupt never comes is found by record and by doctor" {
	run -0 perfrig record --device qemu:arm64 -- ./swapper load spin=50000
	assert_contains "$output" "cycles cannot be sampled on this machine (the counters open, but their interrupt never comes), so the event is cpu-clock"
	assert_between "$(samples symbol runs --symfs "$SYMFS")" 1 1e9
	run -1 perfrig record --device qemu:arm64 -e r11 -- true
	assert_contains "$output" "device tree's pmu node"
	run -0 perfrig doctor --device qemu:arm64
	assert_contains "$output" "the counters of CPUs 0,1 open, but their interrupt never comes"
}

# QEMU's cycles tick at 1 GHz while a task runs, so the task's clock says what is right.
@test "counts are summed over big and little cores, and scaled where they take turns" {
	per_mille() {
		echo $((1000 * $(tsv_sum value event "$1" <<<"$output") / $(tsv_sum value event "$2" <<<"$output")))
	}
	work=(sh -c 'for cpus in 1 2; do taskset $cpus ./swapper load spin=20000; done')
	run -0 --separate-stderr perfrig stat --device qemu:arm64 --format tsv \
		-e task-clock,cycles,cpu_cycles,armv8_cortex_a53/cpu_cycles/,armv8_cortex_a72/event=0x11/ -- "${work[@]}"
	assert_between "$(per_mille cycles task-clock)" 700 1300
	assert_between "$(per_mille cpu_cycles cycles)" 900 1100
	assert_between $(($(per_mille armv8_cortex_a53/cpu_cycles/ cycles) + $(per_mille armv8_cortex_a72/event=0x11/ cycles))) 900 1200
	assert_between "$(per_mille armv8_cortex_a53/cpu_cycles/ cycles)" 30 970

	many=$(printf 'r11,%.0s' {1..13})
	run -0 --separate-stderr perfrig stat --device qemu:arm64 --format tsv -e "task-clock,${many}cycles" -- "${work[@]}"
	assert_between "$(tsv_sum counted event r11 <<<"$output")" $((13 * 30)) $((13 * 70))
	assert_between "$(per_mille r11 task-clock)" $((13 * 750)) $((13 * 1250))
	run -1 perfrig stat --device qemu:arm64 -e "{${many}cycles}" -- true
	assert_contains "$output" "does not fit in its group"

	run -0 --separate-stderr perfrig list --device qemu:arm64 --format tsv cycles
	assert_contains "$output" $'cycles\thardware\tno\tall'
	assert_contains "$output" $'armv8_cortex_a72/cpu_cycles/\tpmu\tno\t1'
}

@test "a CPU that leaves and returns between two looks is sampled again, and the gap is told" {
	run -0 record_script "kill -STOP \$agent; echo 0 >$CPU1; echo 1 >$CPU1; kill -CONT \$agent
		sleep 1; taskset 2 ./swapper load spin=100000"
	assert_contains "$output" "CPUs went offline or came back"
	assert_between "$(samples cpu 1 --comms swapper)" 5 1e9
	assert_between "$(health unsampled_ns)" 1 1e12
}

@test "what is mapped on a CPU that comes and goes unseen gets no wrong name" {
	on_board arm64 sh -c "echo 0 >$CPU1"
	run -0 record_script "./swapper churn=1 pause load pause spin=50000 &
		step() { until grep -q '^State:.T' /proc/\$!/status; do sleep 0.1; done; }
		step; kill -STOP \$agent; echo 1 >$CPU1; taskset -p 2 \$!; kill -CONT \$!
		step; echo 0 >$CPU1; kill -CONT \$!; wait; kill -CONT \$agent"
	assert_equal "$(samples symbol never_runs --symfs "$SYMFS")" 0
	assert_between "$(samples dso '[in doubt]' --comms swapper)" 5 1e9
}

@test "no thread runs on a CPU that is off" {
	record_script "echo 0 >$CPU1; sleep 3; echo 1 >$CPU1; sleep 0.5"
	perfrig threads --format tsv >times.tsv
	assert_between "$(tsv_sum wall_ns comm cpuhp/1 <times.tsv)" 3e9 1e12
	for comm in cpuhp/1 migration/1; do
		assert_between "$(tsv_sum cpu_ns comm $comm <times.tsv)" 0 1.5e9
	done
}

@test "with little memory the rings shrink; with none the agent dies first, and says so" {
	on_board arm64 sh -c 'mkdir -p /mnt; mount -t tmpfs -o size=1g none /mnt
		dd if=/dev/zero of=/mnt/filler bs=1M count=$(awk "/MemAvailable/ { print int(\$2 / 1024) - 19 }" /proc/meminfo)'
	run -0 record_script 'cat /proc/$agent/oom_score_adj /proc/self/oom_score_adj | xargs; sleep 0.5' -g
	assert_contains "$output" "to spare, so each CPU's ring buffer has"
	assert_contains "$output" "1000 0"
	assert_empty "$(killed)"
	run -1 perfrig record --device qemu:arm64 -e cpu-clock -- ./swapper switch=500 hog
	assert_contains "$output" "most likely because the device ran out of memory"
	assert_contains "$(killed | sed -n 1p)" perfrig-agent
}
