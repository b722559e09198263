# The example's known shares, on the recordings of tests/recordings/boards.sh.
load ../support/common
load ../mk/project

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	use_recording boards
}

# report DEVICE OPTION...
report() {
	perfrig report -i "$1.data" --symfs "$1" --format tsv "${@:2}"
}

# has_known_stages DEVICE: outside the kernel, they have 40, 20, 20 and 10 parts of 90.
has_known_stages() {
	local table
	table=$(report "$1" --no-children --sort comm,dso,symbol)
	assert_between "$(user_share "$table" imaging_blur)" 38 50
	assert_between "$(user_share "$table" imaging_find_edges)" 17 27
	assert_between "$(user_share "$table" compress_picture)" 17 27
	assert_between $(($(user_share "$table" add_dither) +
		100 * $(tsv_sum samples dso libc.so.6 <<<"$table") / $(user_rows <<<"$table" | tsv_sum samples))) 5 15
}

@test "x86-64: each stage has its share, and so has each caller of the library and the kernel" {
	local table
	has_known_stages local
	assert_between "$(report local --sort comm | tsv_sum overhead comm camera)" 6 20
	table=$(report local --children --sort symbol)
	assert_between "$(tsv_sum children symbol filter_frames <<<"$table")" 53 67
	assert_between "$(tsv_sum children symbol read_sensor <<<"$table")" 6 14
}

@test "armhf and arm64: each stage has its share, and so has the library's caller" {
	local board
	for board in armhf arm64; do
		has_known_stages $board
		assert_between "$(report $board --children --sort symbol | tsv_sum children symbol filter_frames)" 59 74
	done
}
