#!/usr/bin/env bats
# What other people's builds bring: SONAMEs, libtool, autotools, data files, and code that must stay as it ships.
# shellcheck disable=SC2016 # make and the device's shell expand these
load ../support/common
load project

ARM=arm-linux-gnueabihf

@test "a data file and a script are deployed, and nothing warns of them" {
	enter_project "PERF_DEPLOY_DIR = $BATS_TEST_TMPDIR/deployed"
	echo text | tee 'my data' >script
	chmod +x script
	run -0 make -s perf-deploy perf-create-symfs PERF_PROGRAMS='app my\ data script'
	refute_contains "$output" warning
	cmp 'my data' '../deployed/my data'
	log_calls
	make -s perf-record PERF_PROGRAMS='app my\ data script'
	assert_contains "$(call record)" '<--program><app><--duration>'
}

@test "an autotools release builds without automake, again for new flags, and libtool's files stand for the real ones" {
	not_quick "it runs configure twice"
	need autoreconf libtoolize
	cd "$BATS_TEST_TMPDIR"
	mkdir release absent
	cp "$ROOT"/tests/manual/project/{*.c,configure.ac,Makefile.am} release
	autoreconf --install release
	printf '#!/bin/sh\nexit 127\n' | tee absent/{aclocal,automake}-"$(automake --version | sed -nE '1s/.* ([0-9]+\.[0-9]+).*/\1/p')" >absent/autoconf
	chmod +x absent/*
	export PATH=$PWD/absent:$PATH PERF_PROGRAMS='release/app release/libcodec.la' PERF_BUILD_COMMAND='make -C release'
	local perf=(make -f "$ROOT/mk/perf.mk" PERF_DEPLOY_DIR="$PWD/deployed")
	env -C release ./configure -q CPPFLAGS="-I$ROOT/include" CFLAGS=-O1
	"${perf[@]}" perf-deploy
	assert_equal "$(cd deployed && echo *)" 'app libcodec.so.0'
	assert_contains "$(readelf -d deployed/app)" libcodec.so.0
	run -0 "${perf[@]}" perf-build
	refute_contains "$output" codec.c
	env -C release ./configure -q CPPFLAGS="-I$ROOT/include" CFLAGS='-O1 -g'
	"${perf[@]}" perf-build
	assert_contains "$(readelf -S release/.libs/libcodec.so.0)" .debug_line
	sed -i "s/^dlname=.*/dlname=''/" release/libcodec.la
	run -2 "${perf[@]}" perf-deploy
	assert_contains "$output" 'libtool built it as a static library'
}

# code_of COMPILER FLAG...: a checksum of the machine code that it makes of the example's library.
code_of() {
	"$@" -O2 -c "$ROOT/examples/imaging.c" -o code.o
	readelf -x .text code.o | grep '^  0x' | cksum
}

@test "PERF_CODE=shipped leaves the machine code as it is" {
	need $ARM-gcc aarch64-linux-gnu-gcc clang
	enter_project
	local compiler flags
	for compiler in $ARM-gcc aarch64-linux-gnu-gcc gcc clang; do
		read -ra flags <<<"$(make -s print-PERF_CFLAGS CC="$compiler" PERF_CODE=shipped)"
		assert_equal "$(code_of "$compiler" "${flags[@]}")" "$(code_of "$compiler")"
		assert_contains "$($compiler "${flags[@]}" -S app.c -o -)" .debug_line
	done
	run -2 make perf-build PERF_CODE=shiped
	assert_contains "$output" "PERF_CODE is 'shiped'"
}

@test "deploying says so where the flags turned Thumb code into ARM code" {
	need $ARM-gcc
	enter_project
	log_calls
	run -0 make -s perf-build perf-deploy CC=$ARM-gcc
	assert_contains "$output" PERF_CODE=shipped
	run -0 make -s perf-build perf-deploy CC=$ARM-gcc PERF_CODE=profiling
	assert_empty "$output"
	run -0 make -s perf-build perf-deploy CC=$ARM-gcc PERF_CODE=shipped
	assert_empty "$output"
	assert_equal "$("$PERFRIG_BUILD/bin/perfrig" audit --format tsv app | tsv_columns instruction_set)" thumb
	run -0 make -s perf-build perf-deploy CC="$ARM-gcc -marm"
	assert_empty "$output"
}
