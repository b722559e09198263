#!/usr/bin/env bats
# Gathering, refreshing and cleaning, without a recording.
load ../../support/common
load trees

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_library one.so one
	build_library two.so second
	build_library three.so the_third
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	ONE=$BATS_FILE_TMPDIR/one.so TWO=$BATS_FILE_TMPDIR/two.so THREE=$BATS_FILE_TMPDIR/three.so
}

create() {
	perfrig symfs create --symfs symfs "$@"
}

listed() {
	perfrig symfs status --symfs symfs --format tsv | tsv_columns "$@" | sort
}

mirrored() {
	(cd symfs && find . -name .perfrig-symfs -prune -o ! -type d -printf '%P\n' | sort | xargs)
}

@test "a sysroot is mirrored, without its sources, objects or scripts" {
	put "$ONE" "my tree/usr/lib/libé one.so"
	echo 'int x;' | tee "my tree/x.c" "my tree/script" | cc -x c -c - -o "my tree/x.o"
	cp "my tree/x.o" "my tree/object"
	create --from "my tree"
	cmp "$ONE" "symfs/usr/lib/libé one.so"
	assert_equal "$(listed path id)" "/usr/lib/libé one.so	$(id_of "$ONE")"
}

@test "a device directory, a single file, a program and the kernel each get their place" {
	put "$ONE" "a:b/sub/one.so"
	put "$TWO" build/two.so.1.2
	ln -s two.so.1.2 build/two.so.1
	create --from a:b --from a:b:/opt/app --from "$THREE:/lib" --program build/two.so.1 \
		--deploy-dir /data/local --vmlinux "$THREE"
	assert_equal "$(mirrored)" \
		"data/local/two.so.1 lib/three.so opt/app/sub/one.so sub/one.so vmlinux"
	cmp "$TWO" symfs/data/local/two.so.1
}

@test "the default symfs is perf-out/symfs, and is not scanned as part of its tree" {
	put "$ONE" one.so
	perfrig symfs create --from .
	run -0 perfrig symfs create --from .
	assert_contains "$output" "holds 1 file "
	[[ -f perf-out/symfs/one.so && ! -e perf-out/symfs/perf-out ]]
	run -1 perfrig symfs create --from perf-out/symfs
	assert_contains "$output" "part of the symfs itself"
}

@test "the richest copy is mirrored, whatever it is called and whichever comes first" {
	put "$ONE" root/lib/libone.so --strip-all
	put "$ONE" build/unstripped
	create --from root
	create --from root --from build
	cmp "$ONE" symfs/lib/libone.so
	rm -r symfs
	create --from build --from root
	cmp "$ONE" symfs/lib/libone.so
}

@test "a debug file lies where perf looks for it, and never hides the code" {
	put "$ONE" debug/lib/libone.so --only-keep-debug
	put "$ONE" root/lib/libone.so --strip-all
	create --from debug --from root
	cmp root/lib/libone.so symfs/lib/libone.so
	cmp debug/lib/libone.so "symfs/$(debug_path_of "$ONE")"
}

@test "changing the build tree in place does not reach the symfs" {
	put "$ONE" tree/lib.so
	create --from tree
	cat "$TWO" >tree/lib.so
	cmp "$ONE" symfs/lib.so
	assert_empty "$(find symfs -type l)"
}

@test "a refresh follows rebuilds and removals, and keeps the earlier builds" {
	put "$ONE" tree/lib/a.so
	put "$THREE" tree/old/gone.so
	create --from tree
	cp "$TWO" next.so
	touch -r tree/lib/a.so next.so
	cp -p next.so tree/lib/a.so
	rm -r tree/old
	create
	cmp "$TWO" symfs/lib/a.so
	[[ ! -e symfs/old ]]
	assert_equal "$(listed current id | xargs)" \
		"$(printf '%s\n' "no $(id_of "$ONE")" "no $(id_of "$THREE")" "yes $(id_of "$TWO")" | sort | xargs)"
}

@test "a refresh copies nothing that it has, and mends what was deleted from the symfs" {
	put "$ONE" tree/a.so
	put "$TWO" tree/b.so
	create --from tree
	inode=$(stat -c %i symfs/a.so)
	touch tree/a.so
	run -0 create --from tree
	assert_contains "$output" "0 of them new"
	assert_equal "$(stat -c %i symfs/a.so)" "$inode"
	rm -f symfs/a.so symfs/.perfrig-symfs/files/*-b.so
	create --from tree
	cmp "$ONE" symfs/a.so
	assert_equal "$(listed path | xargs)" "/a.so /b.so"
}

@test "copies of one build, small or large, take its room once" {
	put "$ONE" tree/a.so
	put "$ONE" tree/b.so
	{ cat "$TWO" && seq 50000; } | tee tree/c.so >tree/d.so
	create --from tree
	[[ symfs/a.so -ef symfs/b.so && symfs/c.so -ef symfs/d.so ]]
	cmp tree/d.so symfs/d.so
	touch tree/*
	run -0 create --from tree
	assert_contains "$output" "0 of them new"
	assert_equal "$(find symfs/.perfrig-symfs/files -type f | wc -l)" 4
}

@test "a file and a directory may want the same path" {
	put "$ONE" build/lib
	put "$TWO" root/lib/two.so
	create --from build --from root
	create --from build --from root
	cmp "$TWO" symfs/lib/two.so
}

@test "Buildroot: target is the root, enriched from staging and build, without host tools" {
	put "$ONE" output/target/usr/lib/libone.so --strip-all
	put "$TWO" output/target/usr/bin/two --strip-all
	put "$ONE" output/host/arm-linux/sysroot/usr/lib/libone.so
	put "$TWO" output/build/two-1.0/two
	put "$THREE" output/build/host-tool-1.0/tool
	put "$THREE" output/host/bin/tool
	put "$TWO" output/build/linux-6.1/vmlinux
	put "$ONE" output/build/linux-6.1/arch/arm/boot/compressed/vmlinux
	ln -s "$PWD/output/host/arm-linux/sysroot" output/staging
	create --from output
	assert_equal "$(mirrored)" "usr/bin/two usr/lib/libone.so vmlinux"
	cmp "$ONE" symfs/usr/lib/libone.so
	cmp "$TWO" symfs/usr/bin/two
	cmp "$TWO" symfs/vmlinux
	refute_contains "$(listed id)" "$(id_of "$THREE")"
}

@test "Yocto: the image's rootfs, with the .debug files of the work tree" {
	image=build/tmp/work/qemuarm-poky-linux-gnueabi/core-image-minimal/1.0
	recipe=build/tmp/work/cortexa15-poky-linux-gnueabi/one/1.0
	mkdir -p build/tmp/stamps $image/temp $recipe/temp
	put "$ONE" $image/rootfs/usr/lib/libone.so --strip-all
	put "$ONE" $recipe/package/usr/lib/.debug/libone.so --only-keep-debug
	put "$TWO" $recipe/package/usr/lib/libone.so
	put "$THREE" $recipe/recipe-sysroot-native/usr/bin/tool
	put "$THREE" build/tmp/work/x86_64-linux/tool-native/1.0/build/tool
	create --from build
	assert_equal "$(mirrored)" \
		"usr/lib/.debug/libone.so $(debug_path_of "$ONE") usr/lib/libone.so"
	cmp $image/rootfs/usr/lib/libone.so symfs/usr/lib/libone.so
	refute_contains "$(listed id)" "$(id_of "$THREE")"
}

@test "AOSP: the partitions, overlaid by symbols" {
	product=out/target/product/board
	put "$ONE" $product/system/lib64/libone.so --strip-all
	put "$ONE" $product/symbols/system/lib64/libone.so
	put "$TWO" $product/vendor/lib64/libblob.so --strip-all
	put "$THREE" $product/obj/SHARED_LIBRARIES/libthree.so
	mkdir $product/system/app
	echo PK >$product/system/app/Camera.apk
	for from in out $product; do
		rm -rf symfs
		create --from "$from"
		assert_equal "$(mirrored)" \
			"system/app/Camera.apk system/lib64/libone.so vendor/lib64/libblob.so"
		cmp "$ONE" symfs/system/lib64/libone.so
	done
}

@test "dwz files, .dwo files and modules, compressed or not, are gathered" {
	need dwz xz
	mkdir tree
	echo '#include <stdio.h>
		FILE *out; int NAME(void) { return fileno(out); }' >x.c
	cc -g -shared -fPIC -DNAME=a x.c -o a.so
	cc -g -shared -fPIC -DNAME=b x.c -o b.so
	dwz -m tree/shared a.so b.so
	cc -g -gsplit-dwarf -DNAME=c -c x.c -o tree/x.o
	ld -r --build-id tree/x.o -o tree/driver.ko
	xz -k tree/driver.ko
	create --from tree
	assert_equal "$(listed path | xargs)" "/driver.ko /driver.ko.xz /shared /x.dwo"
	cmp tree/shared "symfs/$(debug_path_of tree/shared)"
}

@test "5,000 files, with dangling links, a loop and links into the host" {
	not_quick "it copies 5,000 files"
	many_libraries tree 5000
	put "$ONE" host/lib/libhost.so
	ln -s nowhere tree/dangling
	ln -s loop tree/loop
	ln -s .. tree/dir0/up
	ln -s "$PWD/host/lib" tree/lib
	ln -s "$PWD/host/lib/libhost.so" tree/dir1/libc.so
	mkfifo tree/pipe
	run -0 script -qec "perfrig symfs create --symfs symfs --from tree" /dev/null
	assert_contains "$output" "holds 5000 files"
	assert_equal "$(listed id | uniq | wc -l)" 5000
	refute_contains "$(listed id)" "$(id_of "$ONE")"
}

@test "runs at the same time lose nothing of each other's" {
	many_libraries tree 300
	for directory in tree/*; do
		create --from "$directory" &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do wait "$pid"; done
	assert_equal "$(listed id | uniq | wc -l) $(mirrored | wc -w)" "300 300"
}

@test "a run that fails in the middle of a copy leaves the symfs as it was" {
	put "$ONE" tree/a.so
	create --from tree
	put "$TWO" tree/a.so
	run -1 prlimit --core=0 --fsize=4096 perfrig symfs create --symfs symfs --from tree
	assert_contains "$output" "File too large"
	cmp "$ONE" symfs/a.so
	assert_equal "$(listed id)" "$(id_of "$ONE")"
	head -c 4096 "$TWO" >symfs/.perfrig-symfs/files/2-a.so
	create --from tree
	cmp "$TWO" symfs/a.so
}

@test "a damaged index is made again, with the earlier builds; a later version is refused" {
	put "$ONE" tree/a.so
	create --from tree
	put "$TWO" tree/a.so
	truncate -s 40 symfs/.perfrig-symfs/index
	run -0 create --from tree
	assert_contains "$output" "damaged"
	assert_contains "$(listed id)" "$(id_of "$ONE")"
	cmp "$TWO" symfs/a.so
	printf 'perfrig symfs\0\2\0\0\0' >symfs/.perfrig-symfs/index
	run -1 create --from tree
	assert_contains "$output" "later perfrig"
}

@test "a link in the symfs never leads a write outside it" {
	mkdir outside
	echo mine >outside/file
	put "$ONE" tree/lib/a.so
	put "$ONE" tree/b.so
	create
	ln -s ../outside symfs/lib
	ln -s ../outside/file symfs/b.so
	create --from tree
	assert_equal "$(ls outside) $(<outside/file)" "file mine"
	cmp "$ONE" symfs/lib/a.so
	run -2 create --from tree:/../outside
}

@test "create and clean refuse a directory that perfrig did not make" {
	put "$ONE" symfs/precious
	run -1 create
	assert_contains "$output" "not a symfs that perfrig made"
	run -1 perfrig symfs clean --symfs symfs
	assert_equal "$(ls -A symfs)" precious
}

@test "clean leaves an empty directory, and says nothing of the recordings beside it" {
	mkdir symfs
	cp "$ROOT/tests/perfdata/fixtures/version1.data" perf.data
	run -0 perfrig symfs clean --symfs symfs
	assert_empty "$output"
	[[ -d symfs ]]
}

@test "clean follows no links, and is content when there is nothing to remove" {
	put "$ONE" tree/lib/a.so
	create --from tree
	ln -s ../tree symfs/link
	ln -s symfs alias
	for name in alias alias/ alias/.; do
		run -1 perfrig symfs clean --symfs "$name"
		assert_contains "$output" "symbolic link"
	done
	perfrig symfs clean --symfs symfs
	[[ ! -e symfs && -f tree/lib/a.so ]]
	perfrig symfs clean --symfs symfs
}

@test "a missing source, a kernel that is no ELF and an unknown action each say so" {
	run -1 create --from absent
	assert_contains "$output" "cannot read absent"
	echo zImage >zImage
	run -1 create --vmlinux zImage
	assert_contains "$output" "not an ELF file"
	run -2 perfrig symfs make
	assert_contains "$output" "create"
}

@test "the device is asked only for the programs' place, and may be unreachable" {
	mkdir bin
	printf '#!/bin/sh\necho >>asked; echo "No route to host" >&2; exit 255\n' >bin/ssh
	chmod +x bin/ssh
	PATH=$PWD/bin:$PATH
	create --device ssh://board --from "$ONE"
	[[ ! -e asked ]]
	run -0 create --device ssh://board --program "$TWO"
	assert_contains "$output" "warning"
	assert_contains "$(listed id)" "$(id_of "$TWO")"
}
