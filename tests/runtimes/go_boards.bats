# The stacks of a stripped Go program on the boards.
load ../support/common
load ../support/boards
load go

# stacks_are_exact BOARD GOARCH TRIPLET
stacks_are_exact() {
	need_board "$1"
	cd "$BATS_TEST_TMPDIR" || return
	GOARCH=$2 STRIP=$3-strip go_build go-app workload.go
	perfrig deploy --device "qemu:$1" go-app
	perfrig record --device "qemu:$1" -e cpu-clock:u -F 500 -g -o perf.data -- go-app calls
	perfrig symfs create --symfs symfs -i perf.data --device "qemu:$1"
	go_fold --symfs symfs --no-inline
	assert_go_callers main.leaf main.middle
	assert_go_callers main.framed main.middle
	refute_contains "$(<notes)" "are guessed in go-app"
}

@test "on ARM32, where Go keeps no frame pointers" {
	stacks_are_exact armhf arm arm-linux-gnueabihf
}

@test "on arm64" {
	stacks_are_exact arm64 arm64 aarch64-linux-gnu
}
