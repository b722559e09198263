#!/usr/bin/env bats
# What other people's builds bring: SONAMEs, libtool, autotools, data files, and code that must stay as it ships.
# shellcheck disable=SC2030,SC2031 # each test is a process
load ../support/common
load project

ARM=arm-linux-gnueabihf

# enter_library_project: `app` needs libcodec.so.1, which the build has only as libcodec.so.1.2.3.
enter_library_project() {
	enter_project "PERF_DEPLOY_DIR = $BATS_TEST_TMPDIR/deployed" 'PERF_COMMAND = app' 'PERF_BUILD_COMMAND = true'
	mkdir system
	echo 'int decode(void) { for (volatile int i = 0; i < 30000000; i++); return VERSION; }' >codec.c
	echo 'int decode(void); int main(void) { return decode() != 1; }' >app.c
	cc -shared -fPIC -DVERSION=1 -Wl,-soname,libcodec.so.1 codec.c -o libcodec.so.1.2.3
	cc -shared -fPIC -DVERSION=2 -Wl,-soname,libcodec.so.1 codec.c -o system/libcodec.so.1
	cc app.c libcodec.so.1.2.3 "$@" -o app
	export PERF_PROGRAMS='app libcodec.so.1.2.3'
	sed -i '/^PERF_PROGRAMS/d' Makefile
}

@test "a library is deployed with a link for its SONAME, under whichever name it was listed" {
	enter_library_project
	make -s perf-deploy
	assert_equal "$(readlink ../deployed/libcodec.so.1)" libcodec.so.1.2.3
	LD_LIBRARY_PATH=../deployed ../deployed/app
	ln -s libcodec.so.1.2.3 libcodec.so
	make -s perf-deploy PERF_PROGRAMS=libcodec.so
	assert_equal "$(readlink ../deployed/libcodec.so.1)" libcodec.so
	LD_LIBRARY_PATH=../deployed ../deployed/app
}

@test "a SONAME neither replaces a deployed file nor leads out of the directory" {
	enter_library_project
	cc -shared -DVERSION=1 -Wl,-soname,../outside.so codec.c -o odd.so
	perfrig deploy --deploy-dir deployed system/libcodec.so.1 libcodec.so.1.2.3 odd.so
	cmp system/libcodec.so.1 deployed/libcodec.so.1
	[[ ! -L outside.so ]]
}

@test "the report opens with no warning when all the programs ran" {
	need_local_recording
	enter_library_project
	run -0 make -s perf-deploy perf-report
	assert_contains "$output" decode
	refute grep -E 'did not run|never ran' <<<"$output"
}

# assert_opens_with TEXT [MAKE_ARGUMENT...]: records, and looks at the top of the report and the summary.
assert_opens_with() {
	run -0 --separate-stderr make -s perf-report "${@:2}"
	assert_equal "${lines[0]}" "# Warning: $1"
	assert_contains "${stderr:?}" "warning: $1"
	run -0 --separate-stderr perfrig summary -i perf-out/perf.data --symfs perf-out/symfs
	assert_contains "<$(tr -s ' \n' ' ' <<<"$output")" "<Warning: $1"
}

@test "the report says first that an RPATH put another library in the place of ours" {
	need_local_recording
	enter_library_project -Wl,--disable-new-dtags,-rpath,"$BATS_TEST_TMPDIR/project/system"
	make -s perf-deploy
	assert_opens_with "Your build of libcodec.so.1.2.3 did not run: $PWD/system/libcodec.so.1 ran in its place."
	assert_contains "$output" RPATH
	run -0 perfrig export -i perf-out/perf.data --symfs perf-out/symfs --format folded
	assert_contains "${lines[0]}" "warning: Your build of libcodec.so.1.2.3 did not run"
}

@test "the report says first that an earlier build ran, another program ran, or nothing did" {
	need_local_recording
	enter_library_project
	make -s perf-deploy
	cc -O1 app.c libcodec.so.1.2.3 -o app
	assert_opens_with "Your build of app did not run: $BATS_TEST_TMPDIR/deployed/app ran in its place."
	ln -s "$(command -v sh)" system/app
	assert_opens_with "Your build of app did not run: another program ran under that name." PERF_COMMAND='system/app -c true'
	assert_opens_with "app, libcodec.so.1.2.3 never ran in the recorded processes." PERF_COMMAND=true
}

@test "a deployed Go program is recognised as the one that was built" {
	need_local_recording
	need go
	cd "$BATS_TEST_TMPDIR"
	cp -r "$ROOT"/tests/manual/project/{cmd,go.mod} .
	GOCACHE=$PWD/cache run -0 make -s -f "$ROOT/mk/perf.mk" perf-run PERF_DEPLOY_DIR="$PWD/deployed" \
		PERF_BUILD_COMMAND='go build -o app ./cmd/app' PERF_PROGRAMS=app PERF_COMMAND=app
	refute_contains "$output" 'did not run'
	assert_contains "$output" main.go:
}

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
