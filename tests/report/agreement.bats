load ../support/common

# Stock perf is the oracle: both tools read one file, whichever of them recorded it.
setup_file() {
	need perf
	need_local_recording
	cd "$BATS_FILE_TMPDIR" || return
	make -s -f "$ROOT/examples/Makefile" >/dev/null
	# perf names the vDSO only from its cache, in the home directory.
	export LD_LIBRARY_PATH=$PWD HOME=$PWD
	local work='./camera 20 & ls -lR /usr/include >/dev/null; wait'
	local chains=(-g)
	((EUID == 0)) || chains+=(--user-callchains)
	perf record -q -e cpu-clock -F 2000 "${chains[@]}" -o by-perf.data -- sh -c "$work" >/dev/null
	perfrig record -F 2000 -g -o by-perfrig.data -- sh -c "$work" >/dev/null
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

# The tools spell addresses with no name differently, so those are added up for each library.
# So are the PLT entries that perf misnames: it stretches _init over the first, and knows neither
# .plt.got nor indirect functions. The example's own have only __cxa_finalize there.
add_up() {
	awk -F '\t' '
		$3 != "camera" && $3 != "libimaging.so" { sub(/.*@plt$/, "unnamed", $4) }
		{ sub(/^(0x.*|0+|_init|__cxa_finalize@plt)$/, "unnamed", $4); sum[$2 "|" $3 "|" $4] += $1 }
		END { for (row in sum) print row, sum[row] }' | sort
}

perf_rows() {
	perf report -i "$1" --stdio -q --no-children -g none -t $'\t' -F sample,comm,dso,sym 2>/dev/null |
		sed -E '/^$/d; s/ *\t */\t/g; s/^ +| +$//g; s/\t\[[.k]\] /\t/' | add_up
}

perfrig_rows() {
	perfrig report -i "$1" --format tsv 2>/dev/null | tsv_columns samples comm dso symbol | add_up
}

assert_agreement() {
	perf_rows "$1" >theirs
	perfrig_rows "$1" >ours
	assert_contains "$(<ours)" "libimaging.so"
	diff theirs ours
}

@test "perf and perfrig agree on each command, library and symbol of perf's recording" {
	assert_agreement by-perf.data
}

@test "perf and perfrig agree on each command, library and symbol of perfrig's recording" {
	assert_agreement by-perfrig.data
}

@test "script gives the same sample headings as perf script" {
	assert_same_lines <(perf script -i by-perf.data -G -F comm,tid,time,period,event | tr -s ' ' | sort) \
		<(perfrig script -i by-perf.data -G -F comm,tid,time,period,event | tr -s ' ' | sort)
}
