load support/common

# A module may include itself and those of lower layers.
layer_of() {
	case ${1#include/} in
	base/* | perfrig/*) echo 0 base ;;
	perfdata/*) echo 1 perfdata ;;
	record/agent/*) echo 2 agent ;;
	record/device/*) echo 2 device ;;
	symfs/*) echo 2 symfs ;;
	record/session/*) echo 3 session ;;
	report/space/*) echo 3 space ;;
	report/unwind/*) echo 4 unwind ;;
	report/profile/*) echo 5 profile ;;
	report/query/*) echo 6 query ;;
	report/view/*) echo 7 view ;;
	report/export/*) echo 7 export ;;
	report/annotate/*) echo 7 annotate ;;
	toolchain/*) echo 8 toolchain ;;
	workflow/*) echo 9 workflow ;;
	cli/*) echo 10 cli ;;
	*) echo 99 unknown ;;
	esac
}

check_includes() {
	local file header from to
	while IFS=: read -r file header; do
		header=${header#*\"} header=${header%%\"*}
		if [[ ! -f include/$header ]]; then
			[[ $header == ../* ]] || continue
			header=$(realpath -m --relative-to=. "${file%/*}/$header")
		fi
		from=$(layer_of "$file") to=$(layer_of "$header")
		[[ $from != 99* && ($from == "$to" || ${to% *} -lt ${from% *}) ]] ||
			echo "$file includes $header"
	done
}

@test "includes point one way" {
	cd "$ROOT"
	grep -rE --include='*.[ch]' '^#include "' base cli include perfdata record report symfs toolchain workflow \
		>"$BATS_TEST_TMPDIR/includes"
	export -f layer_of check_includes
	run -0 bash -c check_includes <"$BATS_TEST_TMPDIR/includes"
	assert_equal "$output" ""
}

@test "only cli/main.c and the agent exit" {
	cd "$ROOT"
	run -1 grep -rnE --include='*.c' --exclude=main.c --exclude-dir=agent '\bexit\(' \
		base cli perfdata record report symfs toolchain workflow
}
