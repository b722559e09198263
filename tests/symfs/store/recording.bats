#!/usr/bin/env bats
# Serving recordings, with stock perf as the judge.
load ../../support/common
load ../../support/boards
load trees

# build FUNCTION [FLAG...]: unstripped files in build/, and stripped ones in device/.
build() {
	local compile=("${CROSS:-}gcc" -g "-Wl,--build-id" "${@:2}" "$BATS_TEST_DIRNAME/workload.c") file
	mkdir -p build device
	"${compile[@]}" -shared -fPIC -DSPIN="$1" -o build/libspin.so
	"${compile[@]}" -shared -fPIC -DRELAY -o build/librelay.so
	# shellcheck disable=SC2016 # $ORIGIN is for the loader.
	"${compile[@]}" -Lbuild -Wl,--no-as-needed,-rpath,'$ORIGIN' -lrelay -lspin -o build/app
	for file in app libspin.so librelay.so; do
		"${CROSS:-}strip" "build/$file" -o "device/$file"
	done
}

setup() {
	need perf
	need_local_recording
	cd "$BATS_TEST_TMPDIR" || return
	mkdir perf-out
	export HOME=$PWD
	DATA=perf-out/perf.data SYMFS=perf-out/symfs
}

record() {
	perfrig record -o "$DATA" "$@" 2>/dev/null
}

hottest_for_perf() {
	perf report -i "${1:-$DATA}" --symfs "$SYMFS" --stdio --no-children -g none --sort sym 2>/dev/null |
		awk '/^ +[0-9]/ && !done { print $3; done = 1 }'
}

# status_of DSO COLUMN...
status_of() {
	perfrig symfs status -i "$DATA" --format tsv | tsv_columns dso "${@:2}" |
		awk -v dso="$1" '$1 == dso { $1 = ""; print }' | xargs
}

@test "a library is mirrored at its recorded path from a copy with another name" {
	build hot_one
	record -- device/app
	mv build/libspin.so build/renamed
	perfrig symfs create --from build -i "$DATA"
	cmp build/renamed "$SYMFS$PWD/device/libspin.so"
	assert_equal "$(hottest_for_perf)" hot_one
	assert_equal "$(status_of libspin.so match symbols lines unwind)" "proven yes yes yes"
}

@test "the same holds for perf's own recording, and for a library with no build-id" {
	build hot_one
	perf record -q -N -e cpu-clock -o "$DATA" device/app
	perfrig symfs create --from build -i "$DATA"
	assert_equal "$(hottest_for_perf)" hot_one
	build hot_two -Wl,--build-id=none
	record -- device/app
	perfrig symfs create --from build -i "$DATA"
	assert_equal "$(hottest_for_perf)" hot_two
}

@test "missing libraries are pulled, as far as the stacks lead" {
	build hot_one
	record -g -- device/app
	perfrig symfs create -i "$DATA"
	for file in libspin.so librelay.so app; do
		cmp device/$file "$SYMFS$PWD/device/$file"
	done
	assert_equal "$(status_of libspin.so match symbols)" "proven no"
	libc=$(realpath "$(cc -print-file-name=libc.so.6)")
	cmp "$libc" "$SYMFS$libc"
	debug=$(debug_path_of "$libc")
	[[ -e /$debug ]] || skip "libc6-dbg is not installed"
	cmp "/$debug" "$SYMFS/$debug"
}

@test "so are those that only unwinding reveals" {
	build hot_one -fomit-frame-pointer
	record --call-graph dwarf -- device/app
	perfrig symfs create -i "$DATA"
	for file in librelay.so app; do
		cmp device/$file "$SYMFS$PWD/device/$file"
	done
	assert_contains "$(perfrig export -i "$DATA" --symfs "$SYMFS")" ";[app];relay;spin;"
}

@test "an unreachable device is one warning, and the host's files still give names" {
	build hot_one
	record -g -- device/app
	mkdir bin
	printf '#!/bin/sh\necho "No route to host" >&2; exit 255\n' >bin/ssh
	chmod +x bin/ssh
	PATH=$PWD/bin:$PATH run -0 perfrig symfs create --device ssh://board --from build -i "$DATA"
	assert_contains "$output" "warning: cannot pull the sampled files"
	assert_equal "$(grep -c "No route to host" <<<"$output")" 1
	assert_equal "$(hottest_for_perf)" hot_one
}

@test "a recording cannot have any file pulled, or make a private one public" {
	build hot_one -Wl,--build-id=none
	perf record -q -N -B -e cpu-clock -o first.data device/app
	for name in secret.dump secrets.map secrets.zip; do
		(umask 077 && echo secret >"device/$name")
		sed "s|libspin\.so\x00|$name|g" first.data >"$DATA"
		perfrig symfs create -i "$DATA"
	done
	assert_equal "$(find "$SYMFS$PWD" -name 'secret*' -printf '%f %m')" "secrets.zip 400"
}

@test "clean spares a recording that lies in the symfs" {
	build hot_one
	perfrig symfs create --symfs perf-out --from build
	record -- device/app
	run -1 perfrig symfs clean --symfs perf-out
	assert_contains "$output" "$DATA is a recording"
	rm "$DATA"
	perfrig symfs clean --symfs perf-out
}

@test "a debug file on the host is joined by the code from the device" {
	build hot_one
	record -- device/app
	put build/libspin.so debug/usr/lib/debug/.build-id/00/0000.debug --only-keep-debug
	perfrig symfs create --from debug -i "$DATA"
	assert_equal "$(hottest_for_perf)" hot_one
	assert_equal "$(status_of libspin.so match symbols lines unwind)" "proven yes yes yes"
}

@test "a file that changed on the device since it ran is not taken" {
	build hot_one
	record -- device/app
	ran=$(id_of build/libspin.so)
	build hot_two
	run -0 perfrig symfs create -i "$DATA"
	assert_contains "$output" "is not the file that ran (id $(id_of build/libspin.so), recorded $ran)"
	[[ ! -e $SYMFS$PWD/device/libspin.so ]]
	assert_equal "$(status_of libspin.so match)" missing
}

@test "an earlier recording is named after a rebuild, until it is gone and pruned" {
	build hot_one
	record -- device/app
	perfrig symfs create --from build -i "$DATA"
	earlier=$(id_of build/libspin.so)
	build hot_two
	record -- device/app
	perfrig symfs create --from build -i "$DATA"
	perfrig symfs prune
	assert_equal "$(hottest_for_perf) $(hottest_for_perf "$DATA.old")" "hot_two hot_one"
	assert_equal "$(DATA=$DATA.old status_of libspin.so match symbols)" "proven yes"

	mv "$DATA.old" elsewhere.data
	perfrig symfs prune -i elsewhere.data
	assert_contains "$(perfrig symfs status)" "$earlier"
	run -1 perfrig symfs prune -i absent.data
	perfrig symfs prune
	refute_contains "$(perfrig symfs status; find "$SYMFS")" "${earlier:2}"
	assert_equal "$(find "$SYMFS" -name '*-libspin.so' | wc -l) $(hottest_for_perf)" "1 hot_two"
}

@test "prune keeps the .dwo files of the builds that it keeps, and no others" {
	for name in hot_one hot_two hot_three; do
		build $name -gsplit-dwarf
		[[ $name != hot_one ]] || record -- device/app
		perfrig symfs create --from build
	done
	perfrig symfs prune
	assert_equal "$(grep -ahoE 'hot_(one|two|three)' "$SYMFS"/.perfrig-symfs/files/*.dwo | sort -u | xargs)" \
		"hot_one hot_three"
}

@test "clean says which recordings lose their names" {
	build hot_one
	record -- device/app
	perfrig symfs create --from build -i "$DATA"
	build hot_two
	perfrig symfs create --from build
	run -0 perfrig symfs clean
	assert_contains "$output" "$DATA will lose its names"
	assert_contains "$output" "in no build tree"
	[[ -f $DATA && ! -e $SYMFS ]]
}

@test "a JIT's map and dump are pulled" {
	[[ $(uname -m) == x86_64 ]] || skip "the workload's JIT writes x86 code"
	build hot_one
	record -- device/app jit
	dump=$(echo jit-*.dump)
	map=/tmp/perf-${dump//[^0-9]/}.map
	perfrig symfs create -i "$DATA"
	mv "$map" moved.map
	perfrig symfs prune
	cmp moved.map "$SYMFS$map"
	cmp "$dump" "$SYMFS$PWD/$dump"
}

@test "a map that an earlier process left is not vouched for" {
	[[ $(uname -m) == x86_64 ]] || skip "the workload's JIT writes x86 code"
	build hot_one
	sed -i 's|/tmp/perf-%d|./tmpperf-%d|' device/app
	record -- device/app jit
	mkdir -p "$SYMFS/tmp"
	map=$(echo tmpperf-*.map)
	mv "$map" "$SYMFS/tmp/${map#tmp}"
	run -0 perfrig report -i "$DATA" --symfs "$SYMFS"
	assert_contains "$output" "have unproven names in [JIT]"
	assert_contains "$output" "it had no map of its own"
}

@test "a recorded path with '..' leads nowhere" {
	mkdir -p aa/bb/cc/dd/ee/ff/gg/hh/ii/jj/kk
	build hot_one
	mv device aa/bb/cc/dd/ee/ff/gg/hh/ii/jj/kk
	record -- aa/*/*/*/*/*/*/*/*/*/*/device/app
	FROM=$PWD/aa/bb perl -0777 -pi -e 's|\Q$ENV{FROM}\E|"/../.." . "/" x (length($&) - 6)|ge' "$DATA"
	perfrig symfs create --from build -i "$DATA"
	assert_equal "$(find . -name cc)" ./aa/bb/cc
	assert_equal "$(status_of libspin.so match)" proven
}

@test "a board's libraries are pulled over ssh, and never taken from the host" {
	need arm-linux-gnueabihf-gcc
	need_board armhf
	CROSS=arm-linux-gnueabihf- build hot_one
	on_board armhf mkdir -p /tmp/symfs-test
	for file in device/*; do
		copy_to_board armhf "$file" "/tmp/symfs-test/${file#*/}"
	done
	on_board armhf chmod +x /tmp/symfs-test/app
	record --device qemu:armhf -- /tmp/symfs-test/app
	run -0 perfrig symfs create -i "$DATA"
	assert_contains "$output" "Pull them with --device"
	assert_equal "$(ls -A "$SYMFS")" .perfrig-symfs
	perfrig symfs create --device qemu:armhf -i "$DATA"
	cmp device/libspin.so "$SYMFS/tmp/symfs-test/libspin.so"
	perfrig symfs create --device qemu:armhf --from build -i "$DATA"
	assert_equal "$(hottest_for_perf)" hot_one
}
