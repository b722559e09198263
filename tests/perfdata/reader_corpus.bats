load ../support/common
load reader

setup() {
	need_reference corpus
	FILES=$REFERENCE/corpus/files
}

expected_table() {
	local table=$REFERENCE/corpus/expected/${1#"$FILES/"}.tsv
	[[ ! -f $table ]] || tsv_columns event comm dso samples period <"$table" | normalised
}

# assert_same_table FILE GOT EXPECTED: only a recording with no samples may lack an expected table.
assert_same_table() {
	if [[ -n $2$3 ]]; then assert_equal "$2" "$3"; else assert_equal "$(info_field "$1" count samples)" 0; fi
}

# simpleperf_sum FILE COLUMN KEY VALUE
simpleperf_sum() {
	perfrig report -i "$FILES/simpleperf/$1" --sort comm,symbol --format tsv 2>/dev/null |
		tsv_sum "${@:2}"
}

# perf has a library for each part of ART's JIT cache.
with_one_jit_cache() {
	awk -F '\t' '$3 !~ /_jit_app_cache:/ { print; next } { samples[$1 FS $2] += $4; period[$1 FS $2] += $5 }
		END { for (row in samples) print row FS "[JIT app cache]" FS samples[row] FS period[row] }'
}

# Fails if the recording is damaged, or holds anything unknown.
whole_table() {
	our_table "$1" || return
	refute grep -E 'cut short|is damaged|unknown record' "$BATS_TEST_TMPDIR/warnings" >&2
}

@test "there are 52 public recordings" {
	local files=("$FILES"/*/*)
	assert_equal "${#files[@]}" 52
}

@test "perf's recordings give perf's tables" {
	local file table
	for file in "$FILES"/{autofdo,linux-perf-data,quipper}/*; do
		echo "$file"
		table=$(whole_table "$file")
		assert_same_table "$file" "$table" "$(expected_table "$file")"
	done
}

@test "simpleperf's recordings give perf's tables, but for event names, off-CPU weights and generated code" {
	local file table sleeps
	for file in "$FILES"/simpleperf/*; do
		echo "$file"
		table=$(whole_table "$file")
		# perf does not read simpleperf's mapping of this file's generated code.
		[[ $file != *generic_git_symbols* ]] || table=${table/'[JIT] tid 1142'/'[unknown]'}
		sleeps=none
		[[ $file != *offcpu* ]] || sleeps=sched:sched_switch
		assert_same_table "$file" "$(sed "/^$sleeps/d" <<<"$table" | cut -f 2- | normalised)" \
			"$(expected_table "$file" | sed "/^$sleeps/d" | with_one_jit_cache | cut -f 2- | normalised)"
	done
}

@test "simpleperf's threads, event names and off-CPU weights are its own" {
	assert_equal "$(simpleperf_sum perf_display_bitmaps.data samples)" 525
	assert_equal "$(simpleperf_sum perf_display_bitmaps.data samples comm 'AsyncTask #4')" 13
	run -0 our_table "$FILES/simpleperf/perf_with_two_event_types.data"
	assert_equal "$(awk '$2 == "sleep" { sum[$1] += $5 }
		END { print sum["cpu-cycles"], sum["cpu-clock"] }' <<<"$output")" "3913545 500000"
	local file=perf_with_trace_offcpu_v2.data
	assert_equal "$(simpleperf_sum $file samples event cpu-clock:u)" 208
	assert_equal "$(simpleperf_sum $file period event cpu-clock:u)" 52000000
	assert_equal "$(simpleperf_sum $file samples event sched:sched_switch)" 91
	assert_equal "$(simpleperf_sum $file period event sched:sched_switch)" 344124304
}

@test "simpleperf's embedded symbols name functions with no symfs" {
	run -0 --separate-stderr perfrig report --sort symbol --format tsv \
		-i "$FILES/simpleperf/perf_with_symbols.data"
	assert_equal "$(tsv_sum samples symbol main <<<"$output")" 572
	assert_equal "$(tsv_sum samples symbol 'func2(int, int)' <<<"$output")" 360
	run -0 --separate-stderr perfrig report --children --sort symbol --format tsv \
		-i "$FILES/simpleperf/perf_with_kernel_symbols_available_true.data"
	assert_contains "$output" $'\tbinder_ioctl_write_read'
}

@test "a hardware trace is not decoded, and the report says so" {
	our_table "$FILES/quipper/perf.data.intel_pt-4.14"
	assert_contains "$(<"$BATS_TEST_TMPDIR/warnings")" "149968 bytes of hardware trace"
}
