# Stacks that are deeper than their copy. tests/recordings/stacks.sh says how each was built and recorded.
load ../../support/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	use_recording stacks
}

# read_stacks NAME: leaves the stacks that end in `bottom` in $stacks, and the summary in $summary.
read_stacks() {
	stacks=$(perfrig export -i "$1.data" --symfs symfs --format folded --no-inline 2>summary |
		sed -n 's/;bottom [0-9]*$//p' | sed 's/.*;main;/main;/')
	summary=$(<summary)
}

whole_stack() {
	echo "main$(printf ';descend%.0s' {1..40})"
}

@test "the kernel's chain completes them where frame pointers are kept" {
	read_stacks with-pointers
	assert_equal "$stacks" "$(whole_stack)"
}

@test "earlier samples complete them where only one path can lead there" {
	read_stacks slowly
	assert_equal "$stacks" "$(whole_stack)"
}

@test "the tables are found where gold puts their index after them" {
	read_stacks by-gold
	assert_equal "$(readelf -SW symfs/tmp/*/out/by-gold | grep -o '\.eh_frame\S*' | xargs)" '.eh_frame .eh_frame_hdr'
	assert_equal "$stacks" "$(whole_stack)"
	assert_contains "$summary" " 0.0% guessed"
}

@test "with no evidence they are cut, and the report names the setting" {
	read_stacks quickly
	[[ $stacks =~ ^quickly(\;descend){7,9}$ ]] || fail "$stacks"
	assert_contains "$summary" "--call-graph dwarf,"
}

@test "another caller's samples at the same depth prove nothing" {
	read_stacks twins
	[[ $stacks =~ ^twins(\;shared){7,9}$ ]] || fail "$stacks"
}

@test "a frame-pointer chain alone has the frameless leaf's caller, and is complete above main" {
	read_stacks chain-only
	assert_equal "$stacks" "$(whole_stack)"
	refute_contains "$summary" "are cut in chain-only"
}

# The rest run live, because the way to _start leads through the C library.

# The first frames of all the stacks that pass through `descend`, each once.
roots() {
	perfrig export --format folded --no-inline 2>/dev/null | sed -n 's/;descend.*//p' | sort -u
}

@test "they have the same root as the thread's shallow stacks" {
	need_local_recording
	gcc -O1 -fno-omit-frame-pointer "$BATS_TEST_DIRNAME/fixtures/deep.c" -o deep
	perfrig record -e cpu-clock -F 2000 --call-graph auto,8192 -o perf.data -- ./deep slowly
	assert_equal "$(perfrig export --format folded --no-inline | sed -n 's/.*;main;\(.*\);bottom [0-9]*$/main;\1/p')" "$(whole_stack)"
	[[ $(roots) =~ ^deep\;_start\;[^$'\n']*\;main$ ]] || fail "$(roots)"
}

@test "they never get a caller of the program's own from another stack" {
	need_local_recording
	[[ $(uname -m) == x86_64 ]] || skip "the fixture clears x86-64's frame pointer"
	gcc -O1 -fomit-frame-pointer -pthread "$BATS_TEST_DIRNAME/fixtures/launcher.c" -c
	gcc -O1 -fno-omit-frame-pointer -DLAUNCHED "$BATS_TEST_DIRNAME/fixtures/launcher.c" -c -o launched.o
	objcopy --redefine-sym launched_main=main --localize-symbol main launched.o
	gcc -pthread launcher.o launched.o -o launcher
	perfrig record -e cpu-clock:u -F 2000 --call-graph auto,8192 -o perf.data -- ./launcher
	run -0 --separate-stderr perfrig export --format folded --no-inline
	assert_contains "$output" ";start_shallow;launch;main"
	assert_contains "$output" ";launch;main;descend;descend"
	refute_contains "$output" ";start_shallow;launch;main;descend;descend"
}

@test "earlier samples complete them through a main that has no symbol" {
	need_local_recording
	gcc -O1 -fomit-frame-pointer "$BATS_TEST_DIRNAME/fixtures/deep.c" -o deep
	strip -N main deep
	perfrig record -e cpu-clock:u -F 2000 --call-graph dwarf,8192 -o perf.data -- ./deep slowly
	assert_contains "$(perfrig export --format folded --no-inline | grep ';bottom ')" "deep;_start;"
}
