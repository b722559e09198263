#!/usr/bin/env bats
# A file that was carried off a device. The fixtures are of version 1, and must never be made again.
load ../../support/common

FIXTURE=$ROOT/tests/fuzz/cases/stored/version1
SAMPLES=124

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# info FILE KEY
info() {
	perfrig info -i "$1" 2>/dev/null | awk -v key="$2" '$1 == key && !seen++ { print $2 } END { exit !seen }'
}

@test "version 1 opens whole, by name and through a pipe" {
	run -0 --separate-stderr perfrig report -i "$FIXTURE" --strict --no-children --sort comm --format tsv
	assert_equal "$(tsv_sum samples comm spin <<<"$output")" $SAMPLES
	assert_equal "$(info "$FIXTURE" finished) $(info "$FIXTURE" device)" "yes local"
	assert_equal "$(info - samples < <(cat "$FIXTURE"))" $SAMPLES
}

@test "so does a capture of version 1, whose packing starts afresh many times" {
	run -0 --separate-stderr perfrig report -i "$FIXTURE-capture" --strict --no-children --sort comm --format tsv
	assert_equal "$(tsv_sum samples comm spin <<<"$output")" 48
}

@test "a cut file keeps its earlier samples and says that it is cut, also when zeros follow" {
	head -c -5000 "$FIXTURE" >cut.perfrig
	{ cat cut.perfrig && head -c 2000000 /dev/zero; } >zeros.perfrig
	for file in cut.perfrig zeros.perfrig; do
		assert_between "$(info $file samples)" $((SAMPLES * 2 / 3)) $((SAMPLES - 1))
		assert_equal "$(info $file finished) $(info $file damaged_bytes)" "no 0"
		run -0 perfrig report -i $file
		assert_contains "$output" "$file is cut short"
	done
	head -c 100 "$FIXTURE" >start.perfrig
	run -1 perfrig report -i start.perfrig
	assert_contains "$output" "it ends inside its header"
}

@test "damage in the middle is reported" {
	cp "$FIXTURE" damaged.perfrig
	printf XXXX | dd of=damaged.perfrig bs=1 seek=$(($(stat -c %s "$FIXTURE") - 8000)) conv=notrunc status=none
	run -0 perfrig report -i damaged.perfrig
	assert_contains "$output" "damaged.perfrig is damaged"
}

@test "a later version is refused by its number" {
	{ printf 'PERFRIGSTORE\2' && tail -c +14 "$FIXTURE"; } >later.perfrig
	run -1 perfrig report -i later.perfrig
	assert_contains "$output" "detached recording of version 2, not 1"
}

@test "collect takes the latest first, and leaves what it cannot read or did not put on a disk" {
	local store=perfrig-store-$EUID
	install -d -m 700 "$store"
	cp "$FIXTURE" "$store/0009-a-001.perfrig"
	perfrig collect --store . -o - >piped.data
	assert_equal "$(info piped.data samples)" $SAMPLES
	perfrig collect --store . -o /dev/null
	perfrig collect --store . --keep -z -o kept.data
	assert_equal "$(info kept.data samples)" $SAMPLES
	run -1 perfrig collect --store . -o missing/perf.data
	assert_contains "$output" "Nothing was removed"

	head -c -5000 "$FIXTURE" >"$store/0010-b-001.perfrig"
	echo 'This is something else altogether.' >"$store/0011-c-001.perfrig"
	run -1 perfrig collect --store .
	assert_contains "$output" "1 of the files could not be read"
	assert_equal "$(info perf.data finished) $(info perf-2.data finished)" "no yes"
	assert_equal "$(ls "$store")" 0011-c-001.perfrig
}

@test "a store that others can reach is not used" {
	install -d -m 755 "open/perfrig-store-$EUID"
	run -1 perfrig record --detach --store open -- true
	assert_contains "$output" "is open to other users"
	mkdir -m 700 link elsewhere
	ln -s ../elsewhere "link/perfrig-store-$EUID"
	run -1 perfrig record --detach --store link -- true
	assert_contains "$output" "there is no place to store"
	assert_empty "$(ls elsewhere)"
}

@test "options that do not go together are refused" {
	run -2 perfrig record --detach -o perf.data -- true
	run -2 perfrig record --max-size 1M -- true
	run -2 perfrig record --detach --max-size 100 -- true
	assert_contains "$output" "such as 100M"
}
