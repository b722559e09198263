# Stacks that are deeper than their copy, recorded on this machine.
load ../../support/common

setup() {
	need_local_recording
	cd "$BATS_TEST_TMPDIR" || return
}

# record MODE CFLAG...: leaves the stacks that end in `bottom` in $stacks, and the summary in $summary.
record() {
	gcc -O1 "${@:2}" "$BATS_TEST_DIRNAME/fixtures/deep.c" -o deep
	perfrig record -e cpu-clock -F 2000 --call-graph "${CALL_GRAPH:-dwarf,8192}" -o perf.data -- ./deep "$1"
	stacks=$(perfrig export --format folded --no-inline 2>summary | sed -n 's/;bottom [0-9]*$//p' | sed 's/.*;main;/main;/')
	summary=$(<summary)
}

whole_stack() {
	echo "main$(printf ';descend%.0s' {1..40})"
}

@test "the kernel's chain completes them where frame pointers are kept" {
	CALL_GRAPH=auto record quickly -fno-omit-frame-pointer
	assert_equal "$stacks" "$(whole_stack)"
}

@test "earlier samples complete them where only one path can lead there" {
	record slowly -fomit-frame-pointer
	assert_equal "$stacks" "$(whole_stack)"
}

# The first frames of all the stacks that pass through `descend`, each once.
roots() {
	perfrig export --format folded --no-inline 2>/dev/null | sed -n 's/;descend.*//p' | sort -u
}

@test "they have the same root as the thread's shallow stacks" {
	CALL_GRAPH=auto,8192 record slowly -fno-omit-frame-pointer
	assert_equal "$stacks" "$(whole_stack)"
	[[ $(roots) =~ ^deep\;_start\;[^$'\n']*\;main$ ]] || fail "$(roots)"
}

@test "earlier samples complete them through a main that has no symbol" {
	gcc -O1 -fomit-frame-pointer "$BATS_TEST_DIRNAME/fixtures/deep.c" -o deep
	strip -N main deep
	perfrig record -e cpu-clock:u -F 2000 --call-graph dwarf,8192 -o perf.data -- ./deep slowly
	assert_contains "$(perfrig export --format folded --no-inline | grep ';bottom ')" "deep;_start;"
}

@test "the tables are found where gold puts their index after them" {
	need ld.gold
	CALL_GRAPH=dwarf,65528 record quickly -fomit-frame-pointer -fuse-ld=gold
	[[ $(readelf -SW deep | grep -o '\.eh_frame\S*' | xargs) == '.eh_frame .eh_frame_hdr' ]]
	assert_equal "$stacks" "$(whole_stack)"
	assert_contains "$summary" " 0.0% guessed"
}

@test "with no evidence they are cut, and the report names the setting" {
	record quickly -fomit-frame-pointer
	[[ $stacks =~ ^deep(\;descend){7,9}$ ]] || fail "$stacks"
	assert_contains "$summary" "--call-graph dwarf,"
}

@test "another caller's samples at the same depth prove nothing" {
	record twins -fomit-frame-pointer
	[[ $stacks =~ ^deep(\;shared){7,9}$ ]] || fail "$stacks"
}

@test "a frame-pointer chain alone has the frameless leaf's caller, and is complete above main" {
	CALL_GRAPH=fp record quickly -fno-omit-frame-pointer
	assert_equal "$stacks" "$(whole_stack)"
	refute_contains "$summary" "are cut in deep"
}
