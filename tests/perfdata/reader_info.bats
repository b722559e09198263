load ../support/common
load reader

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

assert_refused() {
	run -1 --separate-stderr perfrig info -i "$1"
	assert_empty "$output"
	# shellcheck disable=SC2154
	assert_contains "$stderr" "perfrig: cannot read $1: $2"
}

# overwrite FILE OFFSET BYTES
overwrite() {
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

@test "info shows the header, events, counts and build-ids" {
	run -0 perfrig info -i "$CASES/group.data"
	output=$(tr -s ' ' <<<"$output")
	assert_contains "$output" "hostname board"
	assert_contains "$output" $'name task-clock\nsamples 2\nperiod 6'
	assert_contains "$output" "mappings 1"
	assert_contains "$output" "4142434445464748494a4b4c4d4e4f5051525354 /bin/app"
}

@test "tsv and json have the same rows" {
	need python3
	run -0 perfrig info -i "$CASES/big-endian.data" --format tsv
	assert_contains "$output" $'header\t\tbyte_order\tbig-endian'
	assert_contains "$output" $'event\tcpu-clock\tsamples\t8'
	assert_equal "$(perfrig info -i "$CASES/big-endian.data" --format json | python3 -c '
import json, sys
rows = json.load(sys.stdin)
for row in [rows[0].keys()] + [row.values() for row in rows]:
    print("\t".join(row))')" "$output"
}

@test "control characters in names do not reach the terminal" {
	LC_ALL=C sed 's/board/\x1b[2J!/' "$CASES/group.data" >perf.data
	run -0 perfrig info
	assert_contains "$output" '\x1b[2J!'
}

@test "standard input may be redirected or piped, in either mode" {
	local name expected
	for name in little-endian pipe zstd2-pipe; do
		expected=$(our_table "$CASES/$name.data")
		assert_contains "$expected" $'task-clock\tapp\tapp\t10\t4354'
		assert_equal "$(our_table - <"$CASES/$name.data")" "$expected"
		assert_equal "$(dd if="$CASES/$name.data" bs=7 status=none | our_table -)" "$expected"
	done
}

@test "what is no recording gives one clear error" {
	mkdir directory
	touch empty
	echo "some text, of more than a header's length" >text
	head -c 50 "$CASES/group.data" >stub
	assert_refused missing "No such file"
	assert_refused directory "it is a directory"
	assert_refused empty "it is empty"
	assert_refused text "it is not a recording"
	assert_refused stub "it ends inside its header"
}

@test "a cut file gives its samples, a warning and status 0, or 3 with --strict" {
	head -c 1700 "$CASES/little-endian.data" >perf.data
	run -0 perfrig info
	assert_contains "$output" "perf.data is cut short: at least"
	assert_between "$(info_field perf.data count samples)" 1 17
	run -3 perfrig info --strict
}

@test "a spoiled file says how much was skipped" {
	cat "$CASES/little-endian.data" >perf.data
	overwrite perf.data 1200 "$(printf 'x%.0s' {1..300})"
	run -0 perfrig info
	assert_contains "$output" "is damaged: $(info_field perf.data health damaged_bytes) bytes"
	assert_between "$(info_field perf.data health damaged_bytes)" 300 800
}

@test "a hardware trace is passed over, and the report says so" {
	local table
	table=$(our_table "$CASES/pipe.data")
	# A record of type 71 and 48 bytes, whose first field says that 16 bytes of trace follow it.
	{ cat "$CASES/pipe.data" && printf '\x47\0\0\0\0\0\x30\0\x10' && head -c 39 /dev/zero && printf %016d 0; } >perf.data
	assert_equal "$(our_table perf.data)" "$table"
	assert_contains "$(<warnings)" "16 bytes of hardware trace"
	perfrig info --strict
}

# Sanitizers need a vast address space, so their builds get their own allocator's limit.
capped() {
	if grep -q __asan_init "$(command -v perfrig)"; then
		ASAN_OPTIONS=${ASAN_OPTIONS:-}:max_allocation_size_mb=256 "$@"
	else
		(ulimit -v 262144 && "$@")
	fi
}

@test "a tiny file that claims huge sizes needs no more than 256 MB" {
	local offset huge
	for huge in '\xff\xff\xff\x3f\0\0\0\0' '\xf0\xff\xff\xff\xff\xff\xff\xff'; do
		# The attributes' stride, offset and size.
		for offset in 16 24 32; do
			cat "$CASES/group.data" >perf.data
			overwrite perf.data "$offset" "$huge"
			run -1 capped perfrig info
			assert_contains "$output" damaged
		done
		# The size of the records.
		cat "$CASES/group.data" >perf.data
		overwrite perf.data 48 "$huge"
		run -3 capped perfrig info --strict
		assert_contains "$output" "cut short"
	done
}

@test "a recording in perfrig's first stored format keeps its facts and names" {
	cp "$BATS_TEST_DIRNAME/fixtures/version1.data" perf.data
	assert_equal "$(perfrig info --format tsv | tsv_columns section value | sed -n 's/^header\t//p' | paste -sd ,)" \
		"perfrig,0.1.0,perfrig record -- app,2023-11-14T22:13:20Z,ssh://board,board,6.1.0,aarch64,little-endian,Cortex-A53,4,00000000-0000-4000-8000-000000000001"
	run -0 --separate-stderr perfrig report --strict --format tsv
	assert_equal "$(tsv_columns event samples comm symbol <<<"$output" | xargs)" \
		"cpu-clock 3 app vfs_read cpu-clock 2 app compiled_loop cpu-clock 1 app 0x0000000000000200"
	# shellcheck disable=SC2154
	assert_contains "$stderr" "/usr/bin/app (fingerprint 010203040506"
}
