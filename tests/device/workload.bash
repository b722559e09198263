# shellcheck shell=bash
# What the tests of recording on a board share. They set $ARCH, and $DEVICE through boards.bash.

# Puts a busy program at /usr/bin/spin.
install_spin() {
	local compiler=aarch64-linux-gnu-gcc
	[[ $ARCH == arm64 ]] || compiler=arm-linux-gnueabihf-gcc
	need $compiler
	$compiler -x c - -o "$BATS_FILE_TMPDIR/spin" <<<'int main(void) { for (volatile int i = 0;; i++); }'
	copy_to_board "$ARCH" "$BATS_FILE_TMPDIR/spin" /usr/bin/spin
}

board_sh() {
	on_board "$ARCH" sh -ec "$1"
}

nothing_is_left() {
	board_sh "! grep -qsE '^(spin|perfrig)' /proc/[0-9]*/comm"
}

# assert_spin_was_sampled FILE: and that the file is whole.
assert_spin_was_sampled() {
	perfrig report -i "$1" --strict --sort comm --format tsv >"$1.tsv"
	assert_between "$(tsv_sum samples comm spin <"$1.tsv")" 1 100000
}

# records_spin [OPTION...]
records_spin() {
	perfrig record --device "$DEVICE" "$@" -F 100 -g --duration 1 -o spin.data -- spin
	assert_spin_was_sampled spin.data
	nothing_is_left
}

has_samples() {
	local count
	count=$(perfrig report -i "$1" --sort comm --format tsv 2>/dev/null | tsv_sum samples comm spin) && ((count > 0))
}

# Starts a recording with no end, as a job of a terminal would be, and sets $RECORDER.
start_recording() {
	set -m
	perfrig record --device "$DEVICE" "$@" -F 100 -o spin.data -- sh -c 'spin; true' </dev/null 2>errors 3>&- &
	RECORDER=$!
	set +m
	wait_until has_samples spin.data
}

# Sets $status.
await_recorder() {
	status=0
	wait "$RECORDER" || status=$?
	RECORDER=
}

end_recorder() {
	[[ -z ${RECORDER:-} ]] || kill -KILL "$RECORDER" || true
}

survives_ctrl_c() {
	start_recording "$@"
	kill -INT -- "-$RECORDER"
	await_recorder
	assert_equal "$status" 0
	assert_spin_was_sampled spin.data
	nothing_is_left
}

survives_kill() {
	start_recording "$@"
	kill -KILL "$RECORDER"
	await_recorder
	wait_until nothing_is_left
	has_samples spin.data
}

# The recorder's child is the ssh or adb that carries the samples.
survives_dropped_link() {
	start_recording "$@"
	# shellcheck disable=SC2046 # one word for each child
	kill -KILL $(<"/proc/$RECORDER/task/$RECORDER/children")
	await_recorder
	assert_contains "$(<errors)" "spin.data keeps what was recorded"
	wait_until nothing_is_left
	has_samples spin.data
}

# Deploys bytes that a terminal would act on, and compares them on the board.
deploys_exactly() {
	{ printf '\r\n\003\004\032\021\023\177\n~.\r~.' && head -c 300000 "$PERFRIG_BUILD/bin/perfrig"; } >"it's binary"
	perfrig deploy --device "$DEVICE" --deploy-dir /tmp/exact "it's binary"
	assert_equal "$(board_sh 'cat /tmp/exact/* | md5sum; rm /tmp/exact/*; rmdir /tmp/exact')" "$(md5sum <"it's binary")"
}

# The symfs lacks the program that ran, so it comes from the device.
pulls_exactly() {
	perfrig symfs create --device "$DEVICE" --symfs symfs -i spin.data "$@"
	cmp symfs/usr/bin/spin "$BATS_FILE_TMPDIR/spin"
}

# Like a jump host or a wrapper that insists on a terminal.
force_pty() {
	mkdir pty
	# shellcheck disable=SC2016 # the wrapper expands these
	printf '#!/bin/sh\n[ "$1" != -T ] || { shift; set -- -tt "$@"; }\nexec %q "$@"\n' "$(command -v ssh)" >pty/ssh
	chmod +x pty/ssh
	PATH=$PWD/pty:$PATH
}

# take_away TOOL...: Debian's busybox sh runs its own applets whatever is on PATH, so they are
# renamed inside it too. The last letter changes, which keeps their table in order.
take_away() {
	local tool busybox=$BATS_FILE_TMPDIR/busybox
	on_board "$ARCH" cat /bin/busybox >"$busybox"
	for tool; do
		LC_ALL=C sed -i -z "s/^$tool\$/${tool%?}z/" "$busybox"
		board_sh "rm -f /bin/$tool /usr/bin/$tool"
	done
	copy_to_board "$ARCH" "$busybox" /bin/busybox
	for tool; do
		run -127 board_sh "$tool </dev/null"
	done
}
