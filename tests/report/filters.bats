# shellcheck disable=SC2154 # bats sets stderr
load ../support/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir -p symfs/tmp
	"$PERFRIG_BUILD/tests/report/synthesize" symfs/tmp >perf.data <<-'EOF'
		app 10 10 0 1 40 start;main;walk;mix
		app 10 10 0 2 30 start;main;walk;_Z4pairii
		app 10 10 0 3 10 start;main;_Z4paird
		app 10 10 0 4 20 loop;_ZN3MapIiiE4findEi
	EOF
}

rows() {
	perfrig report --symfs symfs --format tsv "${@:2}" 2>/dev/null | tsv_columns "$1" symbol |
		sed 's/\.0000//g' | tr '\t\n' ' ;'
}

@test "a relative share with children is of the samples that count for any row" {
	assert_equal "$(rows children --children --percentage relative --symbols main,mix,start)" \
		'100 main;100 start;50 mix;'
}

@test "a function may be named with its parameters, its template arguments or neither" {
	assert_equal "$(rows overhead --symbols 'pair(int, int)')" '30 pair;'
	assert_equal "$(rows overhead --symbols 'pair')" '30 pair;10 pair;'
	assert_equal "$(rows overhead --symbols 'Map<int, int>::find,mix')" '40 mix;20 Map<int, int>::find;'
	assert_equal "$(rows overhead --symbols 'operator<,Map::find,operator>')" '20 Map<int, int>::find;'
}

@test "a filter that matches nothing says so" {
	for command in report script summary 'export --format folded'; do
		read -ra words <<<"$command"
		run -0 --separate-stderr perfrig "${words[@]}" --symfs symfs --symbols mix,wolk
		assert_contains "$stderr" "--symbols 'wolk' matches nothing in perf.data"
		assert_contains "$stderr" "Did you mean 'walk'?"
		refute_contains "$stderr" "'mix'"
	done
	run -0 --separate-stderr perfrig report --symfs symfs --dsos libnone.so --comms app,other
	assert_contains "$stderr" "--dsos 'libnone.so' matches nothing"
	assert_contains "$stderr" "--comms 'other' matches nothing"
	run -0 --separate-stderr perfrig report --symfs symfs --symbol-filter none
	assert_contains "$stderr" 'no sample passes the filters'
}

@test "a function that is only a caller passes with children, and is missed aloud without" {
	run -0 --separate-stderr perfrig report --symfs symfs --symbols main
	assert_empty "$stderr"
	run -0 --separate-stderr perfrig report --symfs symfs --symbols main --no-children
	assert_contains "$stderr" 'no sample passes the filters'
}

@test "with no -i and no perf.data, commands read what make recorded, with its symfs" {
	mkdir perf-out
	mv perf.data symfs perf-out
	expected=$(perfrig report -i perf-out/perf.data --symfs perf-out/symfs)
	assert_contains "$expected" walk
	run -0 --separate-stderr perfrig report
	assert_equal "$output" "$expected"
	assert_contains "$stderr" 'reading perf-out/perf.data'
	for command in summary script info threads markers 'export --format folded'; do
		read -ra words <<<"$command"
		perfrig "${words[@]}" >/dev/null
	done

	echo 'not a recording' >perf.data
	run -1 perfrig report
	refute_contains "$output" perf-out
}

@test "--max-lines leaves out the smallest rows and branches, and says how to see them" {
	for i in {1..400}; do
		echo "app 10 10 0 $i 1 start;main;part$((i % 20));small$i"
	done | cat - <(echo "app 10 10 0 500 100 start;main;$(printf 'deep%s;' {1..12})hot") |
		"$PERFRIG_BUILD/tests/report/synthesize" symfs/tmp >perf.data
	assert_between "$(perfrig report --symfs symfs | wc -l)" 500 10000
	text=$(perfrig report --symfs symfs --max-lines 100)
	assert_between "$(grep -vc '^#' <<<"$text")" 40 101
	assert_contains "$text" '20.00%    20.00%  app      [JIT] tid 10   [.] hot'
	assert_contains "$text" '|--20.00%--deep1'
	assert_contains "$text" '# Left out: 4'
	assert_contains "$text" 'without --max-lines'
	refute_contains "$(perfrig report --symfs symfs --max-lines 100000)" 'Left out'
}
