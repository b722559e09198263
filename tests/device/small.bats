#!/usr/bin/env bats
# Old and small devices, made by taking things away from a board.
# shellcheck disable=SC2016 # the board's shell expands these
load ../support/common
load ../support/boards
load workload

# The login shell refuses what an old Dropbear would. The tools go that Android 6 lacks.
setup_file() {
	export ARCH=armhf
	need_private_board $ARCH
	install_spin
	copy_to_board $ARCH /dev/stdin /bin/short <<-'EOF'
		#!/bin/sh
		[ "$(printf %s "$2" | wc -c)" -le 1024 ] || { echo 'exec request failed' >&2; exit 255; }
		exec /bin/sh "$@"
	EOF
	board_sh 'printf "/bin/sh\n/bin/short\n" >/etc/shells; echo "old:*:0:0::/root:/bin/short" >>/etc/passwd'
	take_away stty head
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	use_ssh "$ARCH" old
	board_sh 'rm -rf /tmp/perfrig-0'
}

passes_a_long_command() {
	local word
	word=$(for i in {1..400}; do printf '%s é日 "\x27$x\\\n\t\r\003\004\025\177\\\\ ' "$i"; done)
	perfrig record --device "$DEVICE" -- sh -c 'printf %s "$1"' sh "$word" >printed
	assert_equal "$(md5sum <printed)" "$(printf %s "$word" | md5sum)"
}

@test "an ssh server that takes 1,024 bytes takes a recording, and a command of any length" {
	run -255 ssh "old@board-$ARCH" "true $(printf %01020d 0)"
	records_spin
	passes_a_long_command
}

@test "the same behind a pty, with no stty and no head" {
	force_pty
	deploys_exactly
	records_spin
	passes_a_long_command
	run -1 perfrig deploy --device "$DEVICE" --deploy-dir /proc/none "it's binary"
	assert_contains "${lines[0]}" "mkdir: can't create directory '/proc/none'"
}
