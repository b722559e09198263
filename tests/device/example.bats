#!/usr/bin/env bats
# The main job, through make: a stripped, cross-built example on real ARM kernels.
# It shows that every name and caller arrives. tests/report/shares.bats judges the shares.
load ../support/common
load ../support/boards
load ../mk/project

# on ARCH TRANSPORT: leads make to that board, in a directory of this test's own.
on() {
	ARCH=$1
	export CROSS_COMPILE=aarch64-linux-gnu-
	[[ $ARCH != armhf ]] || CROSS_COMPILE=arm-linux-gnueabihf-
	need "${CROSS_COMPILE}gcc"
	need_board "$ARCH"
	"use_$2" "$ARCH"
	export PERF_DEVICE=$DEVICE PERF_DEPLOY_DIR=/tmp/example-$2 PERF_FREQ=199
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	[[ -z ${CAMERA_PID:-} ]] || on_board "$ARCH" kill "$CAMERA_PID"
}

# report_enough_samples MAKE_ARGUMENT...: a busy host gives fewer a second, so it may record again.
report_enough_samples() {
	for RECORD_DURATION in 2 8 32 128; do
		export RECORD_DURATION
		run -0 --separate-stderr make_example "$@"
		(($(user_rows <<<"$output" | tsv_sum samples) < 250)) || return 0
	done
	fail "too few samples"
}

# On a busy host, threads on two emulated cores spend much of their time on each other's locks.
ON_ONE_CORE='taskset 1'

start_stripped_example() {
	local file
	make_example perf-deploy
	for file in camera libimaging.so; do
		on_board "$ARCH" cat "$PERF_DEPLOY_DIR/$file" >deployed
		assert_contains "$(readelf -S deployed)" .text
		refute_contains "$(readelf -S deployed)" .symtab
	done
	CAMERA_PID=$(on_board "$ARCH" sh -c "$ON_ONE_CORE $PERF_DEPLOY_DIR/camera </dev/null >/dev/null 2>&1 & echo \$!")
}

check_report() {
	start_stripped_example
	report_enough_samples perf-report-camera PERF_REPORT_FLAGS='--format tsv --sort comm,dso,symbol'
	assert_example_names "$output"
	local kernel
	kernel=$(tsv_columns comm dso symbol <<<"$output" | grep -F $'camera\t[kernel.kallsyms]')
	assert_contains "$kernel" chacha
	refute_contains "$kernel" $'\t0x'
}

check_top() {
	run -0 --separate-stderr make_example perf-top-camera
	local name
	for name in imaging_blur compress_picture rand_r; do
		assert_contains "$output" "$name"
	done
	grep -E '\[k\] (chacha|get_random_bytes|_copy_to_iter)' <<<"$output"
}

check_call_graphs() {
	report_enough_samples perf-run PERF_COMMAND="$ON_ONE_CORE camera" \
		PERF_REPORT_FLAGS='--format tsv --children --sort dso,symbol'
	local caller
	for caller in filter_frames add_dither read_sensor; do
		assert_between "$(tsv_sum children symbol $caller <<<"$output")" 1 99
	done
}

@test "armhf over adb: the example's names, libc, the kernel and a live top" {
	on armhf adb
	check_report
	check_top
}

@test "arm64 over ssh: the example's names, libc, the kernel and a live top" {
	on arm64 ssh
	check_report
	check_top
}

@test "armhf over ssh: perf-run finds the callers of the library, libc and the kernel" {
	on armhf ssh
	check_call_graphs
}

@test "arm64 over adb: perf-run finds the callers of the library, libc and the kernel" {
	on arm64 adb
	check_call_graphs
}
