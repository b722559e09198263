#!/usr/bin/env bats
# What needs a kernel whose settings may change.
# shellcheck disable=SC2016 # the board's shell expands these
load ../../support/common
load ../../support/boards
load recording

setup_file() {
	need arm-linux-gnueabihf-gcc
	need_private_board armhf
	build_burner "$BATS_FILE_TMPDIR/burner" arm-linux-gnueabihf-gcc -static
	copy_to_board armhf "$BATS_FILE_TMPDIR/burner" /tmp/burner
	mkdir -p "$BATS_FILE_TMPDIR/symfs/tmp"
	cp "$BATS_FILE_TMPDIR/burner" "$BATS_FILE_TMPDIR/symfs/tmp"
}
setup() {
	prepare_test
	SYMFS=$BATS_FILE_TMPDIR/symfs
}
teardown() { stop_started; }

set_kernel() {
	on_board armhf sysctl -w "kernel.$1" >/dev/null
}

# record_until KEY VALUE OPTIONS...: records until 20 samples have that value, and sets $output.
# A loaded emulator delivers any part of its rate.
record_until() {
	rm -f perf.data
	start perfrig record "${@:3}" 2>errors
	wait_until has_samples 20 "$1" "$2" --symfs "$SYMFS"
	kill -TERM $!
	wait $!
	output=$(<errors)
}

@test "Debian's perf_event_paranoid of 3 gets the exact remedy, and the remedy works" {
	set_kernel perf_event_paranoid=3
	use_ssh armhf user
	run -1 perfrig record --device "$DEVICE" -- /tmp/burner 200
	assert_contains "$output" "(perf_event_paranoid is 3)"
	assert_contains "$output" "PERF_SUDO=sudo for make, --sudo sudo for perfrig"
	assert_contains "$output" "sudo sysctl kernel.perf_event_paranoid=1"
	record_until symbol burn --device "$DEVICE" --sudo sudo -e cpu-clock:u -F 199 -- /tmp/burner
	set_kernel perf_event_paranoid=2
	record_until symbol burn --device "$DEVICE" -a -g -F 199 -- /tmp/burner
	assert_contains "$output" "only the command is recorded"
	run -1 on_board armhf pidof burner
	run -1 perfrig record --device "$DEVICE" -p 1
	assert_contains "$output" "does not let this user profile process 1"
}

@test "a program that gains privilege is named, by the recorder and by the report" {
	set_kernel perf_event_paranoid=1
	use_ssh armhf guest
	on_board armhf sh -c 'for name in setuid unreadable; do cp /tmp/burner /bin/$name; done
		chmod 4755 /bin/setuid; chmod 711 /bin/unreadable'
	run -0 perfrig record --device "$DEVICE" -F 199 -- sh -c 'setuid 500; unreadable 500; /tmp/burner 10'
	assert_contains "$output" "setuid is setuid, setgid, unreadable or"
	assert_contains "$output" "unreadable is setuid, setgid, unreadable or"
	assert_contains "$(perfrig report 2>&1)" "perf.data lacks 2 processes"
	# Root gains nothing by them, and is sampled.
	run -0 perfrig record --device qemu:armhf -- sh -c 'setuid 100; unreadable 10'
	refute_contains "$output$(perfrig report 2>&1)" "setgid"
}

@test "on Android, a setting that cannot be read is not made up, and no remedy needs sudo" {
	set_kernel perf_event_paranoid=1
	set_kernel kptr_restrict=2
	use_ssh armhf guest
	on_board armhf sh -c 'mkdir -p /system/xbin; touch /system/build.prop /system/xbin/su
		chmod 600 /system/build.prop; mount --bind /system/build.prop /proc/sys/kernel/kptr_restrict'
	run perfrig record --device "$DEVICE" -a -- true
	on_board armhf sh -c 'umount /proc/sys/kernel/kptr_restrict; rm -r /system'
	set_kernel kptr_restrict=0
	assert_contains "$status $output" "the kernel hides its addresses, so"
	assert_contains "$output" "as root on the device: sysctl kernel.kptr_restrict=0"
	assert_contains "$output" "--sudo 'su 0'"
	refute_contains "$output" "sudo s"
	refute_contains "$output" perf_harden
}

@test "kptr_restrict is named" {
	set_kernel kptr_restrict=2
	record_until dso '[kernel.kallsyms]' --device qemu:armhf -- /tmp/burner 0 kernel
	set_kernel kptr_restrict=0
	assert_contains "$output" "kptr_restrict is 2"
	assert_contains "$output" "sysctl kernel.kptr_restrict=0"
}

@test "tracepoints are recorded with their formats, and modules are mapped at their text" {
	perfrig record --device qemu:armhf -a -g -e sched:sched_switch,cpu-clock --duration 0.5
	assert_contains "$(perf script -G)" "next_comm="
	assert_contains "$(perfrig export --format folded 2>/dev/null)" "schedule_[k]"
	text=$(on_board armhf cat /sys/module/virtio_net/sections/.text)
	assert_contains "$(perf script --show-mmap-events | grep -F '[virtio_net]')" "[$text("
	run -1 perfrig record --device qemu:armhf -e sched:no_such_thing
	assert_contains "$output" "the kernel has no tracepoint sched:no_such_thing"
}

@test "a CPU that is offline is announced, and recorded once it is back" {
	on_board armhf sh -c 'echo 0 >/sys/devices/system/cpu/cpu1/online'
	record_until cpu 1 --device qemu:armhf -a -e cpu-clock:u -- \
		sh -c 'echo 1 >/sys/devices/system/cpu/cpu1/online; exec taskset 2 /tmp/burner'
	assert_contains "$output" "CPU 1: offline now"
}

@test "a board that loses power leaves a recording with its names" {
	start perfrig record --device qemu:armhf -e cpu-clock:u -- /tmp/burner 2>errors
	wait_until has_samples 50 symbol burn --symfs "$SYMFS"
	start on_board armhf poweroff -f -n
	wait "${STARTED[0]}" || status=$?
	assert_equal "$status" 1
	assert_contains "$(<errors)" "perf.data keeps what was recorded"
	assert_between "$(samples symbol burn --symfs "$SYMFS")" 50 1e9
}
