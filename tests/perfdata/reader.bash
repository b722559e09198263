# shellcheck shell=bash
# Tables of event, comm, dso, samples and period, sorted, from perfrig and from perf.

CASES=$ROOT/tests/fuzz/cases/recording
export CASES

# perf pads its columns, so that a name's trailing spaces cannot be seen there.
normalised() {
	sed 's/ *\t/\t/g' | LC_ALL=C sort
}

# our_table FILE
our_table() {
	local table
	mkdir -p "$BATS_TEST_TMPDIR/no-files"
	table=$(perfrig report -i "$1" --symfs "$BATS_TEST_TMPDIR/no-files" --sort comm,dso \
		--format tsv 2>"$BATS_TEST_TMPDIR/warnings") || return
	tsv_columns event comm dso samples period <<<"$table" | normalised
}

# perf_table FILE
perf_table() {
	perf report -i "$1" --stdio --no-children --no-group -g none -t $'\t' -F sample,period,comm,dso 2>/dev/null |
		awk -F '\t' -v OFS='\t' '
			/^# Samples:/ { split($0, quoted, "\047"); event = quoted[2] }
			!/^#/ && NF == 4 { sub(/ +$/, "", $4); gsub(/ /, "", $1); gsub(/ /, "", $2)
				print event, $3, $4, $1, $2 }' | normalised
}

# info_field FILE SECTION FIELD
info_field() {
	perfrig info -i "$1" --format tsv 2>/dev/null |
		awk -F '\t' -v section="$2" -v field="$3" '$1 == section && $3 == field { print $4 }'
}
