#!/usr/bin/env bats
# `uname -m` says "mips" in both byte orders. This machine plays the device, under that name.
load ../support/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	[[ $(od -An -j5 -N1 -tu1 /bin/sh) -eq 1 ]] || skip "this machine is not little-endian"
	mkdir -p tools prefix/{bin,libexec/perfrig}
	printf '#!/bin/sh\necho mips\n' >tools/uname
	# shellcheck disable=SC2016 # the stand-in for adb expands it
	printf '#!/bin/sh\nexec sh -c "$2"\n' >tools/adb
	chmod +x tools/*
	cp "$PERFRIG_BUILD/bin/perfrig" prefix/bin
}

on_device() {
	PATH=$PWD/tools:$PATH prefix/bin/perfrig "$1" --device adb "${@:2}"
}

@test "a little-endian MIPS device is not sent the big-endian agent" {
	echo big-endian >prefix/libexec/perfrig/perfrig-agent-mips
	run -1 on_device record -- true
	assert_contains "$output" "no agent for adb, whose machine is 'mips' (mipsel)"
}

@test "deploy refuses a program of the other byte order" {
	need mips-linux-gnu-gcc
	echo 'int main(void) { return 0; }' | mips-linux-gnu-gcc -x c - -o app
	run -1 on_device deploy --deploy-dir "$PWD/out" app
	assert_contains "$output" "app is built for mips, but adb is mipsel"
}
