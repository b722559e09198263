#!/usr/bin/env bats
# shellcheck disable=SC2016 # the board's shell expands these
load ../support/common
load ../support/boards
load workload

# Android's su and run-as are not on the board. These stand-ins take the same words, and really change user.
install_android_tools() {
	copy_to_board "$ARCH" /dev/stdin /usr/bin/run-as <<-'EOF'
		#!/bin/sh
		if [ "$1" != com.example.app ]; then echo "run-as: package not debuggable: $1" >&2; exit 1; fi
		shift
		# A second user's app has its own network namespace. Like SELinux, that hides its sockets.
		[ "$1 $2" != '--user 10' ] || { shift 2; exec sudo -n nsenter -n/run/app-net sudo -n -u u10_app sh -c 'cd && exec "$@"' sh "$@"; }
		exec sudo -n -u guest sh -c 'cd /home/guest && exec "$@"' sh "$@"
	EOF
	copy_to_board "$ARCH" /dev/stdin /system/xbin/su <<-'EOF'
		#!/bin/sh
		[ "$1" != -c ] || exec sudo -n sh -c "$2"
		user=$1
		shift
		exec sudo -n -u "#$user" "$@"
	EOF
	board_sh 'mkdir -p /data/local/tmp; chown user:user /data/local/tmp; chmod 771 /data/local/tmp
		echo "u10_app:*:1010001:1010001::/home/u10_app:/bin/sh" >>/etc/passwd; mkdir -m 700 /home/u10_app; chown 1010001 /home/u10_app
		touch /run/app-net; unshare -n mount --bind /proc/self/ns/net /run/app-net
		ln /usr/bin/spin /usr/bin/com.example.app; ln /usr/bin/spin /usr/bin/com.example.no'
	# Android 6 has no stty, and its head has no -c.
	take_away stty head
}

setup_file() {
	export ARCH=arm64
	need adb
	need_private_board $ARCH
	install_spin
	install_android_tools
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	end_recorder
}

# use_adb_as USER
use_adb_as() {
	board_sh "if [ \$(stat -c %U /proc/\$(pidof adbd)) != $1 ]; then
		killall -9 adbd; while netstat -ltn | grep -q ':5555 '; do sleep 0.1; done
		setsid sudo -u $1 /usr/lib/android-sdk/platform-tools/adbd </dev/null >/dev/null 2>&1 &
		until netstat -ltn | grep -q ':5555 '; do sleep 0.1; done; fi"
	use_adb "$ARCH"
}

# As on Android 6.
force_adb_pty() {
	mkdir pty
	printf '#!/bin/bash\n[[ $3 != shell ]] || set -- "${@:1:3}" -tt "${@:4}"\nexec %q "$@"\n' "$(command -v adb)" >pty/adb
	chmod +x pty/adb
	PATH=$PWD/pty:$PATH
}

@test "no device, an unknown one, several and an offline one each give one message" {
	start_adb_server
	run -1 perfrig deploy --device adb "$ROOT/LICENSE"
	assert_equal "${lines[0]}" "perfrig: adb has no device"
	assert_equal "${#lines[@]}" 2

	use_adb "$ARCH"
	run -1 perfrig deploy --device adb:other "$ROOT/LICENSE"
	assert_equal "${lines[0]}" "perfrig: adb has no device other"
	assert_contains "${lines[1]}" "$DEVICE"

	# The board's ssh port accepts the connection, but never answers as a device.
	silent=127.0.0.1:$(board_field "$ARCH" ssh-port)
	timeout 1 adb connect "$silent" || true
	wait_until sh -c "adb devices | grep -q $silent"
	run -1 perfrig deploy --device adb "$ROOT/LICENSE"
	assert_equal "${lines[0]}" "perfrig: adb has 2 devices"
	run -1 perfrig deploy --device "adb:$silent" "$ROOT/LICENSE"
	assert_equal "${lines[0]}" "perfrig: the adb device $silent is offline"
	ANDROID_SERIAL=${DEVICE#adb:} run -0 perfrig deploy --device adb "$ROOT/LICENSE"
	assert_contains "$output" "/data/local/tmp/perfrig-0/deploy on adb"
}

@test "deploy, record and pull, and the same where adb's shell is always a pty" {
	use_adb "$ARCH"
	deploys_exactly
	records_spin
	pulls_exactly

	board_sh 'rm -r /data/local/tmp/perfrig-0'
	rm -r symfs
	force_adb_pty
	deploys_exactly
	records_spin
	pulls_exactly
}

@test "Ctrl-C ends the recording cleanly and leaves nothing running" {
	use_adb "$ARCH"
	survives_ctrl_c
}

@test "a killed host leaves nothing running" {
	use_adb "$ARCH"
	survives_kill
}

@test "a dropped link keeps the samples and leaves nothing running" {
	use_adb "$ARCH"
	survives_dropped_link
}

@test "without root: the remedy at paranoid 3, and both styles of su" {
	use_adb_as user
	board_sh 'echo 3 >/proc/sys/kernel/perf_event_paranoid'
	run -1 perfrig record --device "$DEVICE" --duration 1 -- spin
	assert_contains "$output" perf_event_paranoid
	records_spin --sudo '/system/xbin/su 0' -a
	records_spin --sudo '/system/xbin/su -c'
}

@test "without root, a debuggable app is profiled through run-as, and another is explained" {
	use_adb_as user
	board_sh 'echo 2 >/proc/sys/kernel/perf_event_paranoid
		for app in app no; do setsid sudo -u guest com.example.$app </dev/null >/dev/null 2>&1 & done
		until pidof com.example.app && pidof com.example.no; do sleep 0.1; done'
	run perfrig record --device "$DEVICE" -F 100 --duration 1 --process com.example.no
	refused=$output refused_status=$status
	run perfrig record --device "$DEVICE" -F 100 --duration 1 --process com.example.app
	board_sh 'killall com.example.app com.example.no'
	assert_equal "$status $refused_status" "0 1"
	assert_contains "$refused" "package not debuggable"
	assert_contains "$refused" "adb shell simpleperf record --app com.example.no "
	assert_between "$(perfrig report --sort comm --format tsv | tsv_sum samples comm com.example.app)" 1 1000
	board_sh 'ls /home/guest/perfrig-1001/perfrig-agent-*'
}

@test "a detached recording of an app outlives adb" {
	use_adb_as user
	board_sh 'echo 2 >/proc/sys/kernel/perf_event_paranoid
		setsid sudo -u guest com.example.app </dev/null >/dev/null 2>&1 &
		until pidof com.example.app; do sleep 0.1; done'
	run -0 perfrig record --device "$DEVICE" --detach -F 100 --process com.example.app
	assert_contains "$output" "--process com.example.app\` fetches it"
	perfrig collect --device "$DEVICE" --stop --process com.example.app
	board_sh 'killall com.example.app'
	assert_contains "$(perfrig threads)" com.example.app
}

@test "a second user's app is recorded and marked, through a pty that cannot be made raw" {
	use_adb_as user
	force_adb_pty
	board_sh 'echo 2 >/proc/sys/kernel/perf_event_paranoid
		sudo -u u10_app sh -c "setsid com.example.app &" </dev/null >/dev/null 2>&1
		until killall -q -STOP com.example.app; do sleep 0.1; done'
	# This one sends the agent.
	perfrig record --device "$DEVICE" --duration 0.1 --process com.example.app -o first.data
	assert_empty "$(board_sh 'find /data/local/tmp -name ".perfrig-*"')"
	perfrig record --device "$DEVICE" -F 100 --process com.example.app </dev/null 3>&- &
	# shellcheck disable=SC2034 # await_recorder and teardown read it
	RECORDER=$!
	wait_until test -e perf.data
	perfrig mark --device "$DEVICE" launch
	board_sh 'killall -CONT com.example.app; sleep 1; killall com.example.app'
	await_recorder
	assert_equal "$status $(perfrig markers --format tsv | tsv_columns name)" "0 launch"
	assert_between "$(perfrig report --sort comm --format tsv | tsv_sum samples comm com.example.app)" 1 100000
}

@test "a 32-bit userland on a 64-bit kernel is recognised, and either agent records there" {
	need_board armhf
	busybox=$(board_field armhf root)/bin/busybox
	need_private_board "$ARCH"
	copy_to_board "$ARCH" "$busybox" /usr/sbin/sh
	board_sh 'mv /usr/sbin/sh /usr/bin/sh'
	use_ssh "$ARCH"
	run -0 perfrig doctor --device "$DEVICE"
	assert_contains "$output" "arm64 with an armhf userland"
	records_spin
	records_spin --agent "$PERFRIG_BUILD/libexec/perfrig/perfrig-agent-armhf"
}
