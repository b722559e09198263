load ../support/common
load reader

# Two processes that start, map libraries and end, on whichever CPUs are free.
# shellcheck disable=SC2016
WORK='for i in 1 2; do awk "BEGIN { while (n < 2000000) n++ }" & done; wait'

setup() {
	need perf
	cd "$BATS_TEST_TMPDIR" || return
}

record() {
	need_local_recording
	# Recent kernels refuse an ordinary user chains that do not leave out the kernel.
	perf record -q -N --no-bpf-event --user-callchains -F 2000 "$@" -- sh -c "$WORK"
}

assert_same_as_perf() {
	local table
	table=$(our_table "$1")
	assert_contains "$table" "$2"
	assert_equal "$table" "$(perf_table "$1")"
	perfrig info --strict -i "$1" >/dev/null
}

@test "perf reads the built fixtures as perfrig does" {
	local name
	for name in little-endian big-endian big-endian-32-bit pipe zstd group; do
		assert_same_as_perf "$CASES/$name.data" task-clock
	done
}

@test "a file with two events and stack copies" {
	record -e cpu-clock:u -e task-clock/call-graph=dwarf/u -o perf.data
	assert_same_as_perf perf.data awk
}

@test "a compressed file" {
	record -e cpu-clock:u -g -z -o perf.data
	assert_same_as_perf perf.data awk
}

@test "a directory from --threads, plain and compressed" {
	record -e cpu-clock:u -g --threads -o plain
	assert_same_as_perf plain awk
	record -e cpu-clock:u -g --threads -z -o compressed
	assert_same_as_perf compressed awk
}

@test "a pipe, while perf writes it" {
	local table
	need_local_recording
	table=$(record -e cpu-clock:u -g -o - | tee perf.data | our_table -)
	assert_contains "$table" awk
	# perf 6.1's report crashes on about one such pipe in a hundred.
	assert_equal "$table" "$(perf script -i perf.data -G -F comm,period,event,ip,dso | awk -v OFS='\t' '
		{ sub(/:$/, "", $3); gsub(/^\((.*\/)?|\)$/, "", $5); row = $3 OFS $1 OFS $5; samples[row]++; period[row] += $2 }
		END { for (row in samples) print row, samples[row], period[row] }' | normalised)"
}

@test "after kill -9 of perf, its samples are reported with a warning" {
	need_local_recording
	# The workload kills its parent once enough has been written.
	# shellcheck disable=SC2016
	run -137 perf record -q -N --no-bpf-event -e cpu-clock:u -F 4000 -m 4 -o perf.data -- \
		sh -c 'until [ "$(wc -c <perf.data)" -gt 40000 ]; do
			awk "BEGIN { while (n < 500000) n++ }"; done; kill -9 $PPID'
	run -0 our_table perf.data
	assert_contains "$output" $'\tawk\t'
	assert_contains "$(<warnings)" "cut short"
}
