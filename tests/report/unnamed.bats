# shellcheck disable=SC2154 # bats sets stderr
# Code with no name, in every view. The samples are at known places of a stripped program.
load ../support/common
load annotate/listing

# sample FUNCTION COUNT: so many samples at each of its first two instructions.
sample() {
	objdump -d --disassemble="$1" full | awk -v count="$2" '/^ +[0-9a-f]+:/ && n++ < 2 { print substr($1, 1, length($1) - 1), count }'
}

build() {
	gcc -O2 -Wl,--build-id "$@" -o full "$ROOT/tests/symfs/elf/fixtures/shapes.c"
	strip -o app full
}

# record_app FILE SWITCH_COUNT LOOP_COUNT
record_app() {
	{
		echo file app
		sample shape_switch "$2"
		sample shape_loop "$3"
	} | record x86_64
	mv perf.data "$1"
}

label() {
	printf '0x%016x' "0x$(start_of full "$1")"
}

rows() {
	perfrig report --symfs . --format tsv "$@" | tsv_columns samples symbol
}

setup() {
	need gcc objdump
	cd "$BATS_TEST_TMPDIR" || return
	build
	record_app first.data 30 10
	cp first.data perf.data
	SWITCH=$(label shape_switch) LOOP=$(label shape_loop)
}

@test "a row is a function's start, and --unnamed gives addresses or libraries instead" {
	assert_equal "$(rows)" $'60\t'"$SWITCH"$'\n20\t'"$LOOP"
	assert_equal "$(rows --unnamed address | cut -f1 | xargs)" '30 30 10 10'
	assert_equal "$(rows --unnamed library)" $'80\t[app]'
	assert_equal "$(rows --symbols "$LOOP")" $'20\t'"$LOOP"
	assert_contains "$(perfrig report --symfs .)" 'They are grouped by function.'
	refute_contains "$(perfrig report --symfs . --unnamed address)" grouped
	run -2 perfrig report --unnamed file
}

@test "the report says when bounds are inferred, and keeps the address where none are found" {
	build -fno-asynchronous-unwind-tables
	local last_case
	last_case=$(objdump -d --disassemble=doubtful_switch full | awk '/\tret/ { last = $1 } END { print last }')
	{
		echo file app
		sample shape_switch 40
		echo "${last_case%:} 20"
	} | record x86_64
	assert_equal "$(rows)" $'80\t'"$(label shape_switch)"$'\n20\t'"$(printf '0x%016x' "0x${last_case%:}")"
	assert_contains "$(perfrig report --symfs .)" 'bounds inferred from the code. No function was found for 20.0%.'
}

@test "without the file, tables keep addresses and flame graphs keep one box" {
	mkdir empty
	assert_equal "$(rows --symfs empty | cut -f1 | xargs)" '30 30 10 10'
	run -0 --separate-stderr perfrig export --symfs empty --format svg
	assert_contains "$output" '[app]'
	refute_contains "$output" 0x0000
	refute_contains "$stderr" grouped
}

@test "exports have the table's rows" {
	local format
	for format in svg firefox pprof; do
		perfrig export --symfs . --format $format -o out
		assert_equal "$(gzip -dcf out | grep -ao '0x[0-9a-f]\{16\}' | sort -u | xargs)" \
			"$(printf '%s\n' "$SWITCH" "$LOOP" | sort | xargs)"
	done
}

@test "folded stacks and script keep their defaults, and --unnamed changes them" {
	assert_equal "$(perfrig export --symfs . | cut -d';' -f2)" '[app] 80'
	assert_contains "$(perfrig export --symfs . --unnamed function)" ";$SWITCH 60"
	assert_equal "$(perfrig export --symfs . --unnamed address | wc -l)" 4
	assert_equal "$(perfrig script --symfs . | grep -cF '[unknown]')" 80
	assert_equal "$(perfrig script --symfs . --format tsv | tsv_columns symbol | sort -u | wc -l)" 4
	assert_equal "$(perfrig script --symfs . --unnamed function -F +symoff | grep -cF "$LOOP+0x0 ")" 10
}

@test "annotate shows the whole function of a row, or of any address in it" {
	local size
	size=$(readelf -sW full | awk '$8 == "shape_switch" { print $3 }')
	run -0 annotate
	assert_contains "$output" "# $SWITCH in app: 75.00%"
	assert_contains "$output" "$size bytes of"
	assert_contains "$output" 'from the unwind tables'
	assert_equal "$(annotate --format tsv "$LOOP" | tsv_sum samples symbol "$LOOP")" 20
	assert_equal "$(columns_of symbol "$(printf '0x%x' $((LOOP + 9)))" | sort -u)" "$LOOP"
	assert_contains "$(annotate --unnamed address)" 'The code around'
	run -2 annotate --unnamed library
}

@test "a row is an offset in the file, also where addresses differ" {
	build -no-pie
	record_app fixed.data 30 10
	cp fixed.data perf.data
	local row
	row=$(printf '0x%016x' $(($(label shape_switch) - 0x400000)))
	assert_equal "$(rows | sed -n 1p)" $'60\t'"$row"
	assert_equal "$(columns_of address "$row" | sed -n 1p)" "0x$(start_of full shape_switch)"
}

@test "diff pairs one build's functions, and takes those of two builds together" {
	record_app second.data 30 200
	diff_rows() { perfrig diff --symfs . --per run --format tsv "$@" | tsv_columns symbol | sort | xargs; }
	assert_equal "$(diff_rows first.data second.data)" "$(printf '%s\n' "$SWITCH" "$LOOP" | sort | xargs)"
	assert_equal "$(diff_rows first.data second.data --unnamed library)" '[unnamed]'
	assert_contains "$(perfrig diff --symfs . first.data second.data --format svg)" "$LOOP"
	refute_contains "$(perfrig diff --symfs . first.data second.data --format folded)" 0x
	mkdir old
	mv app old
	build -O1
	record_app third.data 30 200
	assert_equal "$(diff_rows --old-symfs old first.data third.data)" '[unnamed]'
}

@test "the gate judges a library's unnamed code as one, unless --unnamed says otherwise" {
	record_app old.data 2000 2000
	record_app new.data 2600 2600
	run -3 perfrig diff --symfs . --per run old.data new.data --fail-above 20
	assert_contains "$output" '[unnamed] in app grew by 30.0%'
	run -0 perfrig diff --symfs . --per run old.data new.data --fail-above 20 --unnamed function
	run -3 perfrig diff --symfs . --per run old.data new.data --fail-above 10 --unnamed function
}
