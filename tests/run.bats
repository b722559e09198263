# The runner and the shared checks: each way of hiding a failure is planted, and must fail the run.
load support/common

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cat >faulty.c <<-'END'
		#include <limits.h>
		#include <stdlib.h>
		int main(int count, char **words) {
			char *volatile bytes = malloc(1);
			volatile int number = INT_MAX;
			if (*words[1] == 'o') bytes[count] = 0;
			if (*words[1] == 'u') number += count;
			if (*words[1] != 'l') free(bytes);
			bytes = 0;
			return 1;
		}
	END
	# Built as perfrig is under the sanitizers.
	# shellcheck disable=SC2016 # make expands it
	make -s -C "$ROOT" SANITIZE=1 faulty --eval 'faulty: ; $(HOST_LINK) -O0 "$$DIR/faulty.c" -o "$$DIR/faulty"' DIR="$PWD"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	echo "load '$ROOT/tests/support/common'" >planted.bats
}

plant() {
	local body
	for body; do
		printf '%s "case %d" {\n%s\n}\n' @test $((++planted)) "$body" >>planted.bats
	done
}

# run_planted STATUS COMMAND...: in an environment that knows nothing of this run.
run_planted() {
	run "-$1" env -i PATH="$BATS_FILE_TMPDIR:${PATH//$BATS_LIBEXEC:/}" "${@:2}" "$PWD/planted.bats"
}

@test "a sanitizer's report fails the run, though the test hid it and passed" {
	plant 'faulty overflow 2>/dev/null || true' 'run faulty undefined' 'faulty leak &>/dev/null & wait'
	run_planted 1 "$ROOT/tests/run"
	assert_contains "$output" 'AddressSanitizer: heap-buffer-overflow'
	assert_contains "$output" 'runtime error: signed integer overflow'
	assert_contains "$output" 'LeakSanitizer: detected memory leaks'
	assert_equal "${lines[-1]}" '3 passed, 3 failed'
}

@test "a sanitizer's status is not that of an ordinary failure" {
	plant 'run -1 faulty sound' 'run -1 faulty leak'
	run_planted 1 "$ROOT/tests/run"
	assert_contains "$output" $'\nok 1 case 1\nnot ok 2 case 2'
}

# shellcheck disable=SC2016 # the planted tests expand these
@test "checks that check nothing fail" {
	plant 'false | cat' 'value=$(false; echo 1)' 'assert_equal "$(false)" "$(false)"' 'assert_contains text "$(false)"' \
		'refute_contains "$(false)" part' 'assert_between word 0 1' 'assert_same_lines <(false) <(false)' \
		'refute grep part absent-file' 'assert_equal "$(false | tsv_sum samples)" 0'
	run_planted 1 "$ROOT/tests/run"
	assert_equal "${lines[-1]}" '0 passed, 9 failed'
}

# shellcheck disable=SC2016 # the planted test expands it
@test "a misspelt column fails the run, wherever its status goes" {
	plant 'assert_empty "$(printf "samples\n5\n" | tsv_columns sampels)"'
	run_planted 1 "$ROOT/tests/run"
	assert_contains "$output" "no column 'sampels' among: samples"
}

@test "a file with no test fails the run" {
	run_planted 1 "$ROOT/tests/run"
	assert_contains "$output" 'ran no test'
}

@test "in CI, only a test that lacks ../shared may be skipped" {
	plant true 'REFERENCE=absent need_reference arm'
	run_planted 0 CI=true "$ROOT/tests/run"
	assert_equal "${lines[-1]}" '1 passed, 0 failed, 1 skipped'
	plant 'need no-such-program'
	run_planted 1 CI=true "$ROOT/tests/run"
	assert_equal "${lines[-1]}" '1 passed, 1 failed, 1 skipped'
}

@test "the quick run has only the quick tests, and may skip none of them" {
	plant true 'need_local_recording; false' 'need_root work; false' 'need_reference arm; false' 'need_browser; false'
	run_planted 0 "$ROOT/tests/run" --quick
	assert_equal "${lines[-1]}" '1 passed, 0 failed'
	plant 'need no-such-program'
	run_planted 1 "$ROOT/tests/run" --quick
}
