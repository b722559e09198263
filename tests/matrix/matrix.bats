#!/usr/bin/env bats
# Call graphs of a workload whose tree is known, across compilers, architectures and tables.
load ../support/common

setup() {
	need clang ld.lld
}

# meets_targets DEVICE
meets_targets() {
	local cell tables samples exact false missed=0 out=$BATS_TEST_TMPDIR
	"$BATS_TEST_DIRNAME/matrix.sh" record "$out" "$1"
	"$BATS_TEST_DIRNAME/matrix.sh" score "$out" "$1" >"$out/scores"
	cat "$out/scores"
	assert_between "$(wc -l <"$out/scores")" 6 20
	while read -r cell tables samples exact false; do
		assert_between "$samples" 700 100000 &&
			assert_between "$exact" "$([[ $tables == none ]] && echo 95 || echo 99)" 100 &&
			assert_between "$false" 0 0.499 && continue
		missed=1
		grep -v -m 8 ^exact "$out/verdicts/$cell.all"
	done < <(tsv_columns cell tables samples exact false <"$out/scores")
	((!missed))
}

@test "x86-64 and i386, here" {
	[[ $(uname -m) == x86_64 ]] || skip "this is not an x86-64 machine"
	need g++ i686-linux-gnu-g++
	need_local_recording
	meets_targets local
}

@test "ARM, Thumb and mixed code, on the armhf board" {
	need arm-linux-gnueabihf-g++ qemu-system-arm
	not_quick "it boots a board"
	meets_targets armhf
}

@test "arm64 with and without signed pointers, and a 32-bit program, on the arm64 board" {
	need aarch64-linux-gnu-g++ arm-linux-gnueabihf-g++ qemu-system-aarch64
	not_quick "it boots a board"
	meets_targets arm64
}
